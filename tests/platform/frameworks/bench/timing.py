import time


def take_turns(run, models, searches):
    """Give each search's result and time on each model, after one run that warms the framework."""

    def timed(model, search):
        start = time.process_time()
        return run(model, search), time.process_time() - start

    for model in models:
        run(model, searches[0])
    return [[part for model in models for part in timed(model, search)] for search in searches]
