from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
one = spark.range(0, 1, 1, 1)
# Spark folds the hash of constants, so each plan prints its values.
one.select([F.hash(F.lit(v)).alias("h") for v in [0, 1, -1, 42, 2147483647, -2147483648]]).explain()
one.select([F.hash(F.lit(v).cast("long")).alias("h") for v in [0, 1, -1, 4294967296, 9007199254740991]]).explain()
one.select([F.hash(F.lit(v)).alias("h") for v in ["", "a", "ab", "abc", "abcd", "abcde", "Zürich", "東京", "🚲"]]).explain()
one.select([F.hash(F.lit(v)).alias("h") for v in [0.0, 1.5, -2.25, 1e300, True, False]]).explain()
one.select([F.hash(F.lit(v).cast(t)).alias("h") for v, t in [(7, "tinyint"), (-7, "smallint"), (1.5, "float")]]).explain()
one.select([F.hash(F.lit(v).cast("date")).alias("h") for v in ["1970-01-01", "2024-02-29", "1969-12-31"]]).explain()
one.select(F.hash(F.lit(1), F.lit("a"), F.lit(None)).alias("h")).explain()
