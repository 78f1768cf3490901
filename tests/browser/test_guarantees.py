"""What Decide promises, along the clicks that lead there."""

import numpy as np
import pandas as pd


def test_the_offered_cap_is_the_one_that_is_then_guaranteed(app):
    app.open("decide?data=business&rows=2000&goal=error&max_error=0.005")
    offer = app.page.get_by_role("button", name="Use the cap that can be certified")
    cap = offer.inner_text().rpartition(" ")[2]
    offer.click()
    app.page.get_by_text("Guaranteed with probability").wait_for()
    assert f"at most {cap} of automatic answers" in app.settle().text
    assert float(app.link["max_error"]) == float(cap.rstrip("%")) / 100


def test_orders_of_the_same_customers_get_no_guarantee_and_a_split_that_shows_why(app, tmp_path):
    rng = np.random.default_rng(0)
    customers = pd.DataFrame(rng.normal(size=(120, 6)).round(3)).add_prefix("trait_")
    orders = customers.assign(left=rng.choice(["yes", "no"], 120)).loc[np.repeat(range(120), 8)]
    orders.insert(0, "amount", rng.gamma(4, 20, len(orders)).round(2))
    orders.to_csv(tmp_path / "orders.csv", index=False)

    app.open("data").page.locator("input[type=file]").set_input_files(tmp_path / "orders.csv")
    app.page.get_by_role("button", name="Split this way").wait_for()
    text = app.settle().go("Decide").text
    assert "repeat a training row in most columns" in text
    assert "Guaranteed" not in text

    app.go("Data").page.get_by_role("button", name="Split this way").click()
    app.page.get_by_role("button", name="Split this way").wait_for(state="detached")
    assert "Cannot certify" in app.settle().go("Decide").text


def test_the_cap_on_screen_is_the_cap_in_use_from_page_to_page(app):
    app.open("decide?data=d2&rows=300&epochs=3&members=1&goal=missed&max_missed=0.2")
    for title in ("Compare", "Decide"):
        page = app.go(title).page
        assert page.get_by_test_id("stSliderThumbValue").inner_text() == "20%"
        assert page.get_by_role("combobox", name="Goal").input_value() == "Cap the missed positives"
