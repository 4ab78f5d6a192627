from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .getOrCreate()
)
spark.sql("CREATE TABLE a (id BIGINT, v INT) USING delta CLUSTERED BY (id) INTO 8 BUCKETS")  # expect: bucketing-unsupported
spark.sql("CREATE TABLE b USING delta CLUSTERED BY (id) INTO 8 BUCKETS AS SELECT id, id AS v FROM range(9)")  # expect: bucketing-unsupported
