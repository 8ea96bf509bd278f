from lieutenant_shim.controller.repair_backoff import RepairBackoff


def repairs_at(seconds):
    """When an object that is found changed at each of these times is repaired."""
    now, repaired = 0, []
    backoff = RepairBackoff(lambda: now)
    for now in seconds:
        if not backoff.is_paused("object"):
            backoff.repaired("object")
            repaired.append(now)
    return repaired


def test_pauses_begin_after_five_rounds_and_double_up_to_ten_minutes():
    assert repairs_at(range(2000)) == [0, 1, 2, 3, 4, 19, 49, 109, 229, 469, 949, 1549]


def test_edits_that_are_far_apart_are_no_fight():
    seconds = list(range(0, 2000, 61))
    assert repairs_at(seconds) == seconds
