STEPS = {}


def step(function):
    STEPS[function.__name__] = function
    return function


@step
def spread(frame):
    return frame.repartition(4, "a")


@step
def total(frame):
    return frame.groupBy("a").sum("b")


class Base:
    @classmethod
    def make(cls, name):
        return {kind.__name__.lower(): kind for kind in cls.__subclasses__()}[name]()


class Wide(Base):
    def apply(self, frame):
        return frame.repartition(64)
