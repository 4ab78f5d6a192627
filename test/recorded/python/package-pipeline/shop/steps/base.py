import abc
import functools
import logging
import time

log = logging.getLogger(__name__)


def timed(label=None):
    def wrap(function):
        @functools.wraps(function)
        def timed_call(*args, **kwargs):
            start = time.time()
            try:
                return function(*args, **kwargs)
            except Exception:
                log.exception("%s failed", label or function.__name__)
                raise
            finally:
                log.info("%.1f s", time.time() - start)

        return timed_call

    return wrap


def retry(function):
    def attempt(*args):
        for number in range(3):
            try:
                return function(*args)
            except OSError:
                if number == 2:
                    raise

    return attempt


class Step(abc.ABC):
    @abc.abstractmethod
    def apply(self, frame):
        raise NotImplementedError

    @retry
    def __call__(self, frame):
        return self.apply(frame)

    def __or__(self, other):
        return Pipeline(self, other)


class Pipeline(Step):
    def __init__(self, *steps):
        self.steps = list(steps)

    def apply(self, frame):
        return functools.reduce(lambda done, step: done.transform(step), self.steps, frame)

    @timed()
    def run(self, frame):
        return self(frame)
