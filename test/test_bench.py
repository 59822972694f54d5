"""That the benchmarks measure what they say. Their speeds are not judged here."""


def by_name(ended):
    assert ended.status in (0, 1), ended.err
    return {figure["name"]: figure["value"] for figure in ended.json["figures"]}


def test_a_policy_tick_allocates_nothing(go2):
    figures = by_name(go2("bench", "tick", "--json"))
    assert figures["allocations in all the ticks"] == 0
    assert figures["policy tick"] > figures["the step that builds the observation"] > 0
    go2("bench", "tik").refused("Did you mean 'tick'")
