from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
sales = spark.range(0, 60, 1, 1).select(
    F.col("id").alias("sale_id"),
    (F.col("id") % 20).alias("shop"),
    (F.col("id") % 2 + 2023).cast("int").alias("year"),
    (F.col("id") % 3 + 1).cast("int").alias("day"),
)

sales.write.bucketBy(2, "shop").sortBy("sale_id").saveAsTable("bucketed")
sales.write.partitionBy("year", "day").saveAsTable("parted")
sales.write.saveAsTable("plain")
sales.write.mode("append").bucketBy(2, "shop").sortBy("sale_id").saveAsTable("bucketed")  # expect: none
sales.write.mode("append").bucketBy(2, "shop").saveAsTable("bucketed")  # expect: append-layout-mismatch
sales.write.mode("append").bucketBy(2, "sale_id").sortBy("sale_id").saveAsTable("bucketed")  # expect: append-layout-mismatch
sales.write.saveAsTable("parted", mode="append", partitionBy=["day", "year"])  # expect: append-layout-mismatch
sales.write.saveAsTable("default.PARTED", mode="append", partitionBy=["year"])  # expect: append-layout-mismatch
sales.write.mode("append").saveAsTable("parted")  # expect: append-layout-mismatch
sales.write.mode("append").partitionBy("day").saveAsTable("plain")  # expect: append-layout-mismatch
sales.write.mode("append").bucketBy(2, "shop").saveAsTable("plain")  # expect: append-layout-mismatch
sales.write.mode("append").format("orc").saveAsTable("plain")  # expect: append-layout-mismatch
sales.select("day", "year", "shop", "sale_id").write.mode("append").saveAsTable("plain")  # expect: none
sales.write.mode("ignore").partitionBy("day").saveAsTable("plain")  # expect: none
sales.write.mode("overwrite").partitionBy("day").saveAsTable("plain")  # expect: none
sales.write.mode("append").partitionBy("day").saveAsTable("plain")  # expect: none
sales.write.mode("append").partitionBy("day").saveAsTable("fresh")  # expect: none
sales.write.mode("append").saveAsTable("fresh")  # expect: append-layout-mismatch
spark.sql("DROP TABLE fresh")
sales.write.mode("append").saveAsTable("fresh")  # expect: none
spark.sql("CREATE TABLE made (sale_id BIGINT, shop BIGINT, day INT, year INT) USING parquet PARTITIONED BY (day) CLUSTERED BY (shop) INTO 2 BUCKETS")
sales.write.mode("append").partitionBy("day").saveAsTable("made")  # expect: append-layout-mismatch
sales.write.mode("append").partitionBy("day").bucketBy(2, "shop").saveAsTable("made")  # expect: none
sales.write.insertInto("made")  # expect: none
sales.select("sale_id", "shop", "day", "year").write.insertInto("made")  # expect: insert-column-order
sales.select(*spark.table("made").columns).write.insertInto("made")  # expect: none
sales.select("shop", "sale_id", "year", "day").write.insertInto("made")  # expect: insert-column-order
sales.drop("shop").withColumn("shop", F.lit(1)).write.insertInto("made")  # expect: insert-column-order
sales.join(spark.range(20).withColumnRenamed("id", "shop"), "shop").write.insertInto("made")  # expect: insert-column-order
sales.toDF("a", "b", "c", "d").write.insertInto("made")  # expect: none
sales.drop("year").write.insertInto("made")  # expect: insert-column-count
sales.withColumn("extra", F.lit(1)).write.insertInto("made")  # expect: insert-column-count
sales.write.sortBy("shop").insertInto("made")  # expect: sort-by-without-bucket-by
sales.write.partitionBy("day").mode("overwrite").insertInto("made")  # expect: layout-on-insert-into
sales.createOrReplaceTempView("v")
spark.sql("INSERT INTO made SELECT sale_id, shop, day, year FROM v")  # expect: insert-column-order
spark.sql("INSERT INTO made PARTITION (day) SELECT sale_id, shop, year, day FROM v")  # expect: none
spark.sql("INSERT INTO made PARTITION (day = 1) SELECT shop, sale_id, year FROM v")  # expect: insert-column-order
spark.sql("INSERT INTO made BY NAME SELECT day, year, shop, sale_id FROM v")  # expect: none
spark.sql("INSERT INTO made (day, year, shop, sale_id) SELECT day, year, shop, sale_id FROM v")  # expect: none
spark.sql("INSERT INTO made VALUES (1, 2, 2024, 3)")  # expect: none
spark.sql("INSERT INTO made PARTITION (year = 1) SELECT sale_id, shop, day FROM v")  # expect: invalid-layout-column
spark.sql("INSERT INTO made PARTITION (day = 1) SELECT * FROM v")  # expect: insert-column-count
sales.write.partitionBy("year", "day").parquet("out/p")
sales.write.mode("append").partitionBy("year", "day").parquet("out/p/")  # expect: none
sales.drop("year", "day").write.mode("append").parquet("out/p/year=2025/day=1")  # expect: none
sales.write.mode("append").partitionBy("day", "year").parquet("./out/p")  # expect: append-layout-mismatch
sales.write.parquet("out/flat")
sales.write.parquet("out/flat", mode="append", partitionBy="day")  # expect: append-layout-mismatch
sales.write.mode("append").parquet("spark-warehouse/bucketed")  # expect: append-layout-mismatch
sales.write.parquet("spark-warehouse/kept")
sales.limit(5).write.mode("append").option("path", "kept").saveAsTable("over_files")  # expect: append-deletes-files
assert spark.table("over_files").count() == 5
sales.limit(5).write.mode("append").option("path", "kept").saveAsTable("over_files")  # expect: none
assert spark.table("over_files").count() == 10
