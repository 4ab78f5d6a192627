from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
spark.sql("CREATE TABLE a (k BIGINT, tag STRING, x INT) USING parquet")
spark.sql("CREATE TABLE b (k BIGINT, tag STRING, y INT) USING parquet")
a, b = spark.table("a"), spark.table("b")

a.filter((F.col("tag") == "z") & (F.col("tag") != "z")).groupBy("k").count().explain()
a.groupBy("k").count().join(b.hint("shuffle_hash"), "k", "left_semi").explain()
a.groupBy("k").count().agg(F.max("k"), F.sum("count")).explain()
a.filter("k = 5").filter("k < 3").repartition(4).explain()
spark.sql("SELECT k FROM a UNION SELECT k FROM (SELECT k, tag FROM a UNION SELECT k, tag FROM b)").explain()
spark.sql("SELECT k FROM a WHERE EXISTS (SELECT 1 FROM (SELECT * FROM b SORT BY y) c WHERE c.k = a.k)").explain()
spark.sql("SELECT * FROM (SELECT id AS k, id % 9 AS m FROM range(0, 900, 1, 2)) ORDER BY k, m").explain()
