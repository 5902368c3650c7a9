"""docs/catalogue.md has every report and explanation that the source has, and no other."""

import pytest

from manual.catalogue import PAGE, disagreements, read_product

ERRORS = "vg-uverbs/base/errors.cpp"
SIZES = "vg-uverbs/explain/sizes.cpp"
UNFOLLOWED = "vg-uverbs/base/unfollowed.cpp"


def test_the_page_and_the_product_agree():
    found = disagreements(PAGE.read_text(), read_product())
    assert not found, "\n".join(["Bring docs/catalogue.md up to date:", *found])


def changed(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


@pytest.mark.parametrize("path, old, new, complaints", [
    pytest.param(ERRORS, '{"UverbsCqOverrun"',
                 '{"UverbsIdleQp", "qp(idle)", "A QP was never used"}, {"UverbsCqOverrun"',
                 ['no entry quotes "A QP was never used"', "suppression name qp(idle)",
                  "no entry has the XML kind UverbsIdleQp"], id="new report"),
    pytest.param(ERRORS, '"UverbsWrongPd", "pd"', '"UverbsWrongDomain", "domain"',
                 ["suppression name :domain", "the product has no XML kind UverbsWrongPd"],
                 id="renamed report"),
    pytest.param(ERRORS, '"Send queue is full of unsignalled requests"', "nullptr",
                 ['does not say "Send queue is full'], id="report gone"),
    pytest.param(UNFOLLOWED, '{"RemoteWrites"', '{"Gpu", "a GPU polls the CQ"}, {"RemoteWrites"',
                 ['no entry quotes "a GPU polls the CQ"', "XML kind Gpu"], id="new warning"),
    pytest.param(SIZES, "refusal.causes.guess()",
                 'refusal.causes.fact().add("cqe is %u, " "which is odd", 1); guess()',
                 ['no entry quotes "cqe is %u, which is odd"'], id="new cause"),
    pytest.param(SIZES, '"cqe is %d, and a CQ needs at least one entry"', "nullptr",
                 ['does not say "cqe is 0, and a CQ needs'], id="cause gone"),
    pytest.param("vg-uverbs/explain/peers.cpp", "default:", "case IBV_WC_BAD_RESP_ERR: default:",
                 ["no entry has the status or event IBV_WC_BAD_RESP_ERR"], id="new status"),
    pytest.param("verbs-runtime/device/responder.cpp", "taken for a duplicate", "sent twice",
                 ['no entry quotes "A request on {} was sent twice"'], id="the device's line")])
def test_a_change_to_the_product_is_noticed(path, old, new, complaints):
    product = read_product()
    product[path] = changed(product[path], old, new)
    found = "\n".join(disagreements(PAGE.read_text(), product))
    assert all(complaint in found for complaint in complaints), found


@pytest.mark.parametrize("part, mark", [("meaning", "- **Meaning:**"), ("example", "```c"),
                                        ("fix", "- **Fix:**"),
                                        ("suppression", "- **Suppression:**")])
def test_an_entry_that_lacks_a_part_is_noticed(part, mark):
    page = changed(PAGE.read_text(), mark, "")
    assert f'"A field of a command" lacks its {part}' in disagreements(page, read_product())
