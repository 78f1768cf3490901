import pytest

from app import MENU


@pytest.mark.parametrize("path", [path for section in MENU.values() for path, _, _ in section])
def test_a_cold_link_draws_a_chart_and_can_be_copied(open_page, path):
    page = open_page(path, data="d3", rows=300, epochs=3, members=2)
    components = {element.proto.component_name for element in page.get("bidi_component")}
    assert "bqr_copy_link" in components
    assert components & {"bqr_chart", "bqr_player", "bqr_playground"}
    assert not page.error
    assert page.main.get("page_link")[-1].proto.label.startswith("**Next:")
