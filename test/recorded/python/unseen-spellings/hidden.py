spark.createDataFrame([(1, 1, 2.0, "a")], "trip_id long, rider_id long, fare double, city string").write.saveAsTable("trips")
spark.createDataFrame([(1, "north")], "rider_id long, zone string").write.saveAsTable("riders")
