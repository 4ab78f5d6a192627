"""Print the setting names of the installed Spark, one a line, internal ones included."""

import re
import struct
import zipfile
from pathlib import Path

import pyspark
from pyspark.java_gateway import launch_gateway

KEY = re.compile(rb"spark(?:\.[A-Za-z0-9_-]+)+")


def spelled_out():
    """The keys that are string constants in Spark's classes. Many are read without being registered."""
    for jar in (Path(pyspark.__file__).parent / "jars").glob("spark-*.jar"):
        with zipfile.ZipFile(jar) as archive:
            for name in archive.namelist():
                data = archive.read(name) if name.endswith(".class") else b""
                for match in KEY.finditer(data):
                    # A constant is the tag 1, its length, and its text.
                    length = len(match[0])
                    if data[match.start() - 3 : match.start()] == struct.pack(">BH", 1, length):
                        yield match[0].decode()


def registered():
    """The keys that Spark SQL registers, some of which it builds from parts."""
    gateway = launch_gateway()
    # The list is private to Spark's Scala code, but its companion object gives it out.
    settings = getattr(getattr(gateway.jvm.org.apache.spark.sql.internal, "SQLConf$"), "MODULE$")
    for entry in settings.getConfigEntries().toArray():
        yield entry.key()
    gateway.shutdown()


print("\n".join(sorted(key for key in {*spelled_out(), *registered()} if key.startswith("spark."))))
