import datetime

from pyspark.sql import Window as W
from pyspark.sql import functions as fn
from pyspark.sql import types as T
from pyspark.sql.functions import *

spark.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
spark.createDataFrame(
    [(1, "a b", 2.0, datetime.date(2024, 1, 1), datetime.datetime(2024, 1, 1), [1], {"k": 1}, (1, "x"))],
    "id long, name string, fare double, day date, at timestamp, tags array<int>, kv map<string,int>, geo struct<lat:int,city:string>",
).write.partitionBy("day").saveAsTable("rides")
rides = spark.table("rides")

rides.where(col("day") == datetime.date(2024, 1, 1)).explain()
rides.where(col("day") >= datetime.date(2024, 1, 8) - datetime.timedelta(days=7)).explain()
rides.where(col("at") < datetime.datetime(2024, 1, 2, 3)).explain()
rides.where(col("day").between("2024-01-01", "2024-01-31")).explain()
rides.where(col("day") == datetime.date(2024, 1, 1).isoformat()).explain()
rides.where(col("day") == datetime.datetime.strptime("20240101", "%Y%m%d").strftime("%Y-%m-%d")).explain()
rides.where(col("id").isin({1}) | ~col("name").isin("a", "b")).explain()
rides.where(col("id").isin(list(range(3)))).explain()
rides.where((1 < rides.id) & (lit(True) == (rides.fare != 0))).explain()
rides.repartition(rides.geo.city, rides["geo.lat"], col("kv")["k"], col("tags")[0]).explain()
rides.repartition(-col("id"), 1 - col("id"), 2 * col("id"), col("id") ** 2, 10 % col("id")).explain()
rides.repartition(col("id").cast(T.IntegerType()), col("id").astype("string"), col("fare").cast("decimal(9,2)")).explain()
rides.repartition(pmod(hash("id"), lit(4)), xxhash64("id", "name"), abs(col("id")) % 4).explain()
rides.repartition(year("day"), month("day"), dayofmonth("at"), to_date("at"), hour("at")).explain()
rides.repartition(date_trunc("month", "at"), trunc("day", "MM"), date_format("at", "yyyy-MM"), date_add("day", 1)).explain()
rides.repartition(lower("name"), upper(trim(col("name"))), substring("name", 1, 2), concat_ws("_", "id", "name")).explain()
rides.repartition(concat(col("name"), lit("_"), col("id")), lpad("name", 3, "0"), md5("name"), sha2("name", 256)).explain()
rides.repartition(regexp_replace("name", " ", ""), regexp_extract("name", "(a)", 1), split("name", " ")[0]).explain()
rides.repartition(coalesce("name", lit("?")), when(col("id") > 1, "x").when(col("id") < 0, "y").otherwise(None)).explain()
rides.repartition(floor(col("fare") / 10), round("fare", 1), ceil("fare"), greatest("id", lit(1))).explain()
rides.repartition(struct("id", "name"), array("id", "id"), size("tags"), element_at("tags", 1)).explain()
rides.repartition(datediff("day", "at"), unix_timestamp("at"), to_timestamp("name"), weekofyear("day"), last_day("day")).explain()
rides.repartition(format_string("%d-%s", "id", "name"), length("name"), initcap("name"), instr("name", "a")).explain()
rides.repartition(nvl("name", lit("")), ifnull("id", lit(0)), isnull("id"), isnan("fare"), log("fare"), log(2.0, "fare")).explain()
rides.repartition(locate("a", "name"), translate("name", "a", "b"), substring_index("name", " ", 1), ltrim("name")).explain()
rides.repartition(add_months("day", 1), date_sub("day", 1), from_unixtime("id"), next_day("day", "Mon"), quarter("day")).explain()
rides.groupBy(window("at", "1 hour")).count().explain()  # prints otherwise
rides.groupBy(fn.window("at", "1 hour", "30 minutes"), "name").count().explain()  # prints otherwise
rides.groupBy((col("id") % 2).alias("odd")).agg(count("*"), count_distinct("name"), fn.mean("fare")).explain()
rides.groupBy("id").agg(collect_set("name"), first("fare", ignorenulls=True), max_by("name", "fare")).explain()
rides.groupBy("id").agg(percentile_approx("fare", 0.5), stddev("fare"), approx_count_distinct("name")).explain()
rides.groupBy("id").agg(count_distinct(col("name"), col("fare")), sum_distinct("fare")).explain()
rides.groupBy("id").agg(max("name"), sum(when(col("fare") > 1, 1).otherwise(0)), median("fare")).explain()
rides.groupBy("id").agg(*[fn.sum(c).alias(f"{c}_sum") for c in ["fare"]], getattr(fn, "min")("fare")).explain()
rides.select("id", explode("kv")).groupBy("key").count().explain()
rides.select("id", posexplode_outer("tags").alias("i", "t")).groupBy("i").count().explain()
rides.withColumn("t", explode(sequence(lit(0), lit(3)))).repartition("t").explain()  # prints otherwise
rides.select("id", "geo.*").repartition("city").explain()
rides.withColumn("geo", col("geo").withField("lon", lit(1)).dropFields("lat")).repartition("id").explain()  # prints otherwise
rides.withColumn("t", transform("tags", lambda x: x + col("id"))).repartition("t").explain()  # prints otherwise
rides.withColumn("m", create_map(lit("a"), col("id"))).withColumn("n", monotonically_increasing_id()).repartition("n").explain()
rides.repartition(spark_partition_id()).explain()
rides.orderBy(rand(1)).explain()
by_name = W.partitionBy(["name"]).orderBy(desc("at"), asc_nulls_last("id"))
rides.withColumn("n", row_number().over(by_name)).filter("n = 1").drop("n").explain()
rides.select(lag("fare", 1, 0).over(by_name), lead("fare", offset=2).over(by_name), ntile(4).over(by_name)).explain()  # prints otherwise
rides.withColumn("s", sum("fare").over(by_name.rowsBetween(W.unboundedPreceding, W.currentRow))).explain()
rides.withColumn("s", avg("fare").over(W.orderBy("id").partitionBy("name").rangeBetween(-7, 0))).explain()
rides.withColumn("s", count("*").over(W.partitionBy())).explain()
rides.withColumn("s", dense_rank().over(W().partitionBy(lit(1)).orderBy(lit("a")))).explain()
rides.withColumns({f"f{n}": lag("fare", n).over(by_name) for n in (1, 2)}).explain()
rides.withColumn("s", expr("rank() over (partition by name order by fare desc)")).explain()
