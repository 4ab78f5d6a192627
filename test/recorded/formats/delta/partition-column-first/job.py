from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .getOrCreate()
)
spark.sql("CREATE TABLE sales (day INT, shop BIGINT, qty BIGINT) USING delta PARTITIONED BY (day)")
spark.sql("INSERT INTO sales SELECT cast(id % 3 AS int) AS day, id AS shop, id AS qty FROM range(9)")  # expect: none
spark.table("sales").explain()
spark.sql("SELECT day, qty FROM sales WHERE day = 2").explain()
