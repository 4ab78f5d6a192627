def save_a(frame, buckets=8):
    frame.write.bucketBy(buckets, "k").saveAsTable("a")


def save_b(frame, buckets=8):
    frame.write.bucketBy(buckets, "k").saveAsTable("b")


class Mart:
    def __init__(self, name):
        self.name = f"mart.{name}"

    def save(self, frame):
        frame.write.bucketBy(8, ["k"]).saveAsTable(self.name)
