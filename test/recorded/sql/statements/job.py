from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
spark.sql("CREATE TABLE trips (trip_id BIGINT, rider_id BIGINT, fare DOUBLE, tags ARRAY<STRING>, day INT) USING parquet PARTITIONED BY (day) CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE riders (rider_id BIGINT, zone STRING, age INT) USING parquet CLUSTERED BY (rider_id) INTO 8 BUCKETS")
spark.sql("CREATE TABLE zones (zone STRING, city STRING) USING parquet")

spark.sql("CREATE TABLE copy LIKE riders")
spark.sql("SELECT * FROM copy JOIN riders USING (rider_id)").explain()
spark.sql("ALTER TABLE copy RENAME TO spare")
spark.sql("SELECT rider_id, count(*) AS n FROM spare GROUP BY 1").explain()
spark.sql("DROP TABLE spare")
spark.sql("CREATE TABLE spare USING orc CLUSTERED BY (rider_id) INTO 4 BUCKETS AS SELECT * FROM riders")
spark.sql("CREATE TABLE IF NOT EXISTS spare (rider_id BIGINT) USING parquet")
spark.sql("SELECT * FROM spare JOIN riders USING (rider_id)").explain()  # expect: bucket-count-mismatch
spark.sql("CREATE VIEW adults (k, years) AS SELECT rider_id, age FROM riders WHERE age >= 18")
spark.sql("SELECT years FROM adults JOIN trips ON k = rider_id").explain()
spark.sql("DROP VIEW adults")
spark.sql("CREATE OR REPLACE TEMP VIEW zones AS SELECT zone FROM riders")
spark.sql("SELECT * FROM zones").explain()
spark.sql("DROP VIEW zones")
spark.sql("SET spark.sql.shuffle.partitions = 12")
spark.sql("SELECT DISTINCT city FROM zones").explain()
spark.sql("RESET spark.sql.shuffle.partitions")
spark.sql("SELECT DISTINCT city FROM zones").explain()
spark.sql("CACHE LAZY TABLE zones")
spark.sql("SELECT city FROM zones").explain()
spark.sql("UNCACHE TABLE zones")
spark.sql("SELECT city FROM zones").explain()
spark.sql("ANALYZE TABLE riders COMPUTE STATISTICS")  # expect: none
spark.sql("DESCRIBE EXTENDED riders")  # expect: none
spark.sql("INSERT INTO trips PARTITION (day = 1) SELECT rider_id AS trip_id, rider_id, 1.0 AS fare, array('a') AS tags FROM riders")
spark.sql("INSERT INTO zones SELECT city, zone FROM VALUES ('a', 'b') AS v (city, zone)")  # expect: insert-column-order
spark.sql("INSERT INTO zones BY NAME SELECT city, zone FROM VALUES ('a', 'b') AS v (city, zone)")  # expect: none
spark.sql("INSERT INTO riders VALUES (1, 'a', 30)")
spark.sql("SELECT * FROM parquet.`spark-warehouse/riders`")  # expect: bucketed-table-read-by-path
