from lieutenant_shim.model import masking, names

FIELD = ("spec", "gitRepoTemplate", "ciVariables")
PLAIN = {"name": "REGION", "value": "north"}
OPEN = {"name": "TOKEN", "value": "s3cret-value"}
MASKED = OPEN | {"gitlabOptions": {"masked": True}}


def test_a_masked_variable_keeps_its_name_and_the_others_their_values():
    assert masking.hide(FIELD, [PLAIN, MASKED], None) == [[PLAIN, MASKED | {"value": "<masked>"}], None]
    assert MASKED["value"] == "s3cret-value"


def test_a_variable_that_one_side_masks_is_hidden_on_both():
    assert "s3cret" not in str(masking.hide(FIELD, [OPEN], [MASKED]))
    assert masking.hide(FIELD, [OPEN]) == [[OPEN]]


def test_a_whole_manifest_and_the_text_that_kubectl_keeps_of_it_are_hidden_too():
    applied = {names.LAST_APPLIED: '{"value": "s3cret-value"}'}
    manifest = {"metadata": {"annotations": applied}, "spec": {"gitRepoTemplate": {"ciVariables": [MASKED]}}}
    assert "s3cret" not in str(masking.hide((), manifest))
    assert masking.hide(("metadata", "annotations", names.LAST_APPLIED), "s3cret", None) == ["<masked>", None]
