def call(job):
    spark = job["spark"]
    orders = spark.createDataFrame([(1, 2.0)], "shop long, total double")
    shops = spark.createDataFrame([(1, 3)], "shop long, zone long")
    zones = spark.createDataFrame([(3, 0.2)], "zone long, tax double")
    for name in "chain chain_of_conditions grouped only_repartition optional defaults nested same_key_twice filtered_by_side renamed".split():
        job[name](orders, shops, zones)
    job["sql_only"](spark, orders, shops, zones)
    report = job["Report"](spark, orders, shops)
    report.build()
    report.per_shop()
