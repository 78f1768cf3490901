import numpy as np
import pandas as pd
import pytest

from bqr_core.cli import main
from bqr_core.data.roles import Roles
from bqr_ui.hosting.room import ROOM
from bqr_ui.navigation import page_file
from tests.cli.arguments import dataset_from
from tests.public_tables import MESSY, USABLE_CASES, expected_of

RNG = np.random.default_rng(0)
LATE = np.arange(300) % 5 == 0
ORDERS = pd.DataFrame(
    {
        "day": pd.date_range("2024-01-13", periods=300),
        "load": np.round(RNG.normal(50 + 8 * LATE, 9), 1),
        "stops": np.where(np.arange(300) % 29, RNG.integers(1, 12, 300), 999),
        "depot": RNG.choice(["north", "south", "west"], 300),
        "refunded": 1 * (LATE & (np.arange(300) < 150)),
        "late": np.where(LATE, "yes", "no"),
    }
)


def upload(page, content=ORDERS, name="orders.csv"):
    content = content.to_csv(index=False).encode() if isinstance(content, pd.DataFrame) else content
    page.file_uploader[0].upload(name, content).run()
    assert not page.exception
    return page


def uploaded_dataset(page):
    return ROOM.visitor(page.session_state["visitors.tab"]).get("data.upload").dataset


def click(page, label):
    return next(button for button in page.button if button.label == label).click().run()


def text(page):
    return " ".join(element.value for kind in (page.markdown, page.warning, page.info, page.error) for element in kind)


def link(page):
    return {name: value if isinstance(value, str) else value[0] for name, value in page.query_params.items()}


def test_a_cold_link_draws_every_row(open_page, charts):
    page = open_page("data", data="d2", rows=700)
    assert "of 700 rows" in text(page)
    assert [bar["name"] for bar in charts(page)["classes"]["data"]] == ["yes", "no"]


def test_a_samples_question_lives_in_the_link(open_page):
    page = open_page("data", rows=600)
    page.selectbox(key="data.table").set_value("business").run()
    assert link(page) == {"data": "business", "rows": "600"}
    page.selectbox(key="data.target").set_value("Plan").run()
    assert "Which of them count as positive?" in text(page)
    assert "target" not in link(page)
    page.multiselect(key="data.positives").set_value(["Plus", "Premium"]).run()
    page.multiselect(key="data.drop").set_value(["Monthly bill", "Satisfaction (1-10)"]).run()
    page.selectbox(key="data.split_by").set_value("Region").run()
    assert 'is "Plus or Premium"' in text(page)
    assert "from 7 columns" in text(page)
    assert text(open_page("data", **link(page))) == text(page)


def test_a_samples_roles_live_in_the_link(open_page):
    page = open_page("data", data="business", rows=600)
    page.selectbox(key="data.current_score").set_value("Satisfaction (1-10)").run()
    page.multiselect(key="data.protect").set_value(["Region"]).run()
    page.selectbox(key="data.amount").set_value("Monthly bill").run()
    page.selectbox(key="data.weight").set_value("Support calls").run()
    roles = {"current_score": "Satisfaction (1-10)", "amount": "Monthly bill", "weight": "Support calls"}
    assert link(click(page, "Protect it")) == {"data": "business", "rows": "600", "protect": "Region,Age"} | roles
    assert text(open_page("data", **link(page))) == text(page)
    assert "amount" not in link(page.selectbox(key="data.amount").set_value("").run())
    assert link(page.selectbox(key="data.table").set_value("d2").run()) == {"data": "d2", "rows": "600"}


def test_an_uploads_roles_stay_out_of_the_link_and_pass_to_a_newer_file(open_page):
    orders = ORDERS.assign(gate=ORDERS["depot"].str[0])
    page = upload(open_page("data"), orders)
    page.selectbox(key="data.current_score").set_value("stops").run()
    page.multiselect(key="data.protect").set_value(["depot"]).run()
    assert '"gate" can stand in for "depot"' in text(page)
    assert link(click(page, "Leave the stand-in out")) == {"data": "upload"}
    newer = uploaded_dataset(upload(page, orders[:280], "newer.csv"))
    assert (len(newer), newer.choice.roles) == (280, Roles("stops", ("depot",)))
    assert list(newer.features) == ["day", "load", "refunded"]


def test_a_threshold_can_be_moved(open_page):
    page = open_page("data", data="diabetes")
    page.number_input(key="data.threshold").set_value(200.0).run()
    assert '"above 200" in 121 of 442 rows' in text(page)
    assert link(page)["threshold"] == "200"


@pytest.mark.parametrize(
    "nonsense",
    [
        {"target": "z"},
        {"threshold": "inf"},
        {"drop": "x"},
        {"protect": "y"},
        {"weight": "z"},
        {"positive": '"\0'},
        {"rows": 10**9},
        {"data": "../x"},
    ],
)
def test_nonsense_in_the_link_falls_back_with_a_notice(open_page, nonsense):
    page = open_page("data", **nonsense)
    assert "default is used" in page.warning[0].value
    assert "of 5,000 rows" in text(page)
    assert link(page) == {"data": "d1"}


def test_a_link_to_an_upload_asks_for_the_file_until_it_comes(open_page, charts):
    page = open_page("data", data="upload")
    assert "the file is needed" in text(page)
    assert charts(page)
    assert "the file is needed" not in text(upload(page))
    assert link(page) == {"data": "upload"}


def test_a_teachers_table_opens_by_name_and_a_broken_one_says_so(open_page, tmp_path, monkeypatch):
    monkeypatch.setenv("BQR_SAMPLES_DIR", str(tmp_path))
    ORDERS.to_csv(tmp_path / "Orders.csv", index=False)
    (tmp_path / "broken.csv").write_bytes(b"")
    assert '"late" is "yes" in 60 of 300 rows' in text(open_page("data", data="orders"))
    assert "cannot be used, so another sample is shown" in text(open_page("data", data="broken"))


def test_the_host_is_told_of_names_that_collide_and_of_a_file_that_is_no_table(open_page, tmp_path, monkeypatch):
    monkeypatch.setenv("BQR_SAMPLES_DIR", str(tmp_path))
    for name in ("Our orders.csv", "our orders!.csv", "our_orders.csv"):
        ORDERS.to_csv(tmp_path / name, index=False)
    (tmp_path / "notes.txt").write_text("Bring a laptop.")
    page = open_page("data", data="our_orders_csv_2")
    assert page.selectbox(key="data.table").options[:4] == ["Our orders", "our orders!", "our_orders", "D1: a wave"]
    (notice,) = (one.markdown[0].value for one in page.expander if "host" in one.label)
    assert "notes.txt" in notice and "our_orders_csv_2" in notice


def test_a_teachers_table_with_several_classes_opens_on_the_commonest(open_page, tmp_path, monkeypatch):
    monkeypatch.setenv("BQR_SAMPLES_DIR", str(tmp_path))
    ORDERS[["load", "depot"]].to_csv(tmp_path / "depots.csv", index=False)
    page = open_page("data", data="depots")
    assert f'"depot" is "{ORDERS["depot"].mode()[0]}"' in text(page)
    page.multiselect(key="data.positives").set_value(["north"]).run()
    assert f'"north" in {(ORDERS["depot"] == "north").sum()} of 300 rows' in text(page)


def test_each_remedy_is_one_click(open_page):
    page = upload(open_page("data"))
    assert 'leak**] in "refunded"' in text(page)
    assert "refunded" in uploaded_dataset(page).features
    click(page, "Leave it out")
    click(page, "Split this way")
    click(page, "Treat 999 as missing")
    dataset = uploaded_dataset(page)
    assert list(dataset.features) == ["day", "load", "stops", "depot"]
    assert (dataset.choice.split_by, dataset.features["stops"].max()) == ("day", 11)
    assert [button.label for button in page.button] == ["Detect everything again"]
    assert link(page) == {"data": "upload"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "zip them"),
        (ORDERS[["load"]].assign(late="no"), "only one class"),
        (ORDERS[["load"]].assign(late=["yes"] + ["no"] * 299), "has only 1 row"),
    ],
    ids=["empty", "image", "one class", "one positive"],
)
def test_after_a_bad_file_the_previous_data_stays(open_page, content, cause):
    page = upload(upload(open_page("data")), content, "bad.csv")
    assert cause in page.error[0].value
    assert "Still in use: ` orders.csv `" in text(page)
    assert uploaded_dataset(page).name == "orders.csv"
    assert not click(page, "Undo the change").error


def test_an_upload_waits_while_a_sample_is_tried(open_page):
    page = upload(open_page("data"))
    click(page, "Leave it out")
    page.selectbox(key="data.table").set_value("d3").run()
    assert "of 5,000 rows" in text(page)
    page.selectbox(key="data.table").set_value("upload").run()
    assert "of 300 rows" in text(page)
    assert page.multiselect(key="data.drop").value == ["refunded"]


def test_a_flat_last_column_replaces_nothing_until_a_target_is_chosen(open_page):
    page = upload(upload(open_page("data")), ORDERS.assign(status="Active"), "active.csv")
    assert (uploaded_dataset(page).name, page.selectbox(key="data.target").value) == ("orders.csv", None)
    page.multiselect(key="data.drop").set_value(["depot"]).run()
    assert uploaded_dataset(page).name == "orders.csv"
    page.selectbox(key="data.target").set_value("refunded").run()
    chosen = uploaded_dataset(page).choice
    assert (chosen.file_name, chosen.target, chosen.drop) == ("active.csv", "refunded", ("depot",))


def test_an_upload_comes_back_with_its_choices_after_several_others(open_page):
    page = click(click(upload(open_page("data")), "Leave it out"), "Split this way")
    first = uploaded_dataset(page).fingerprint
    for column in ("load", "depot"):
        upload(page, ORDERS.drop(columns=column))
    page.selectbox(key="data.table").set_value("earlier 2").run()
    assert uploaded_dataset(page).fingerprint == first
    page.selectbox(key="data.table").set_value("earlier 1").run()
    assert "depot" not in uploaded_dataset(page).table
    assert uploaded_dataset(upload(page)).fingerprint == first


def test_every_guess_about_a_file_can_be_overruled(open_page):
    rows = [f"{1 + row % 9},{250 + row};{1 + row % 12}/{1 + row % 7}/2024;{row % 4};{row % 2}" for row in range(40)]
    page = upload(open_page("data"), "\n".join(["amount;when;bay;late", *rows]).encode())

    def first(column):
        return uploaded_dataset(page).table[column].iloc[1]

    for mark, amount in ((".", 2251), (",", 2.251)):
        page.selectbox(key="data.decimal").set_value(mark).run()
        assert first("amount") == amount
    for order, month in (("dmy", 1), ("mdy", 8)):
        page.selectbox(key="data.date_order").set_value(order).run()
        assert uploaded_dataset(page).table["when"].iloc[7].month == month
    page.selectbox(key="data.one_column").set_value("bay").run()
    page.selectbox(key="data.kind").set_value("categorical").run()
    assert first("bay") == "1"
    page.multiselect(key="data.missing").set_value(["3"]).run()
    assert uploaded_dataset(page).table["bay"].isna().sum() == 10
    page.number_input(key="data.header_row").set_value(2).run()
    assert len(uploaded_dataset(page)) == 39
    page.selectbox(key="data.separator").set_value("|").run()
    assert page.error
    click(page, "Detect everything again")
    assert not page.error
    assert list(uploaded_dataset(page).table) == ["amount", "when", "bay", "late"]


def test_another_sheet_can_be_chosen(open_page, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        ORDERS.to_excel(book, sheet_name="This year", index=False)
        ORDERS[:100].to_excel(book, sheet_name="Last year", index=False)
    page = upload(open_page("data"), (tmp_path / "book.xlsx").read_bytes(), "book.xlsx")
    assert len(uploaded_dataset(page)) == 300
    page.selectbox(key="data.sheet").set_value("Last year").run()
    assert len(uploaded_dataset(page)) == 100


def test_the_app_and_the_command_give_the_same_figures(open_page, tmp_path, capsys):
    ORDERS.to_csv(tmp_path / "orders.csv", index=False)
    assert main(["fit", str(tmp_path / "orders.csv"), "--target", "late", "--split-by", "day", "--seed", "4"]) == 0
    page = click(upload(open_page("data", seed=4)), "Split this way")
    page.switch_page(str(page_file("train")))
    page.query_params.update(data="upload", seed="4")
    verdict = " ".join(capsys.readouterr().out.split("\n\n")[1].split())
    assert verdict in text(page.run())


@pytest.mark.parametrize("file", [*MESSY, *USABLE_CASES])
def test_a_public_file_gives_the_app_the_commands_dataset(open_page, charts, data_dir, file):
    expected = expected_of(data_dir, file)
    page = upload(open_page("data"), expected.path.read_bytes(), file)
    if page.selectbox(key="data.target").value != expected.target:
        page.selectbox(key="data.target").set_value(expected.target).run()
    if expected.leaky:
        page.multiselect(key="data.drop").set_value(list(expected.leaky)).run()
    assert f"in {expected.positives:,} of {expected.rows_used:,} rows" in text(page)
    assert charts(page)["classes"]["data"]
    assert len(page.dataframe) == 2
    assert uploaded_dataset(page).fingerprint == dataset_from(expected.arguments).fingerprint


def test_the_public_file_with_one_positive_is_refused(open_page, data_dir):
    page = upload(open_page("data"), (data_dir / "cases/one_positive.csv").read_bytes())
    assert "has only 1 row" in page.error[0].value


def test_a_newer_file_with_the_same_columns_keeps_the_choices(open_page):
    page = upload(open_page("data"))
    page.selectbox(key="data.target").set_value("refunded").run()
    page.multiselect(key="data.drop").set_value(["late"]).run()
    before = uploaded_dataset(page).choice
    newer = uploaded_dataset(upload(page, ORDERS[:280].to_csv(index=False, sep=";").encode(), "newer.csv"))
    assert (len(newer), newer.target, newer.choice.drop) == (280, "refunded", before.drop) != (280, "late", ())
    assert "your choices about them are kept" in text(page)
    other = uploaded_dataset(upload(page, ORDERS.drop(columns="depot"), "other.csv"))
    assert (other.target, other.choice.drop) == ("late", ())
    assert "are kept" not in text(page)


def test_a_mistyped_name_in_a_link_is_pointed_out_and_letter_case_forgiven(open_page):
    page = open_page("data", data="Business", rows=300, utm_source="mail", **{"max-error": 0.05})
    notice = page.warning[0]
    assert notice.value == "The link has no setting called max-error, so that part is ignored. Did you mean max_error?"
    assert link(page) == {"data": "business", "rows": "300"}


def test_a_mistake_in_a_samples_description_shows_on_any_page(open_page, tmp_path, monkeypatch):
    monkeypatch.setenv("BQR_SAMPLES_DIR", str(tmp_path))
    ORDERS.to_csv(tmp_path / "orders.csv", index=False)
    (tmp_path / "orders.toml").write_text('target = "depot"\npositives = ["north"]')
    notice = open_page("confidence", data="orders", rows=300, epochs=1).warning[0].value
    assert '"positives" is not one of title, about, target, positive' in notice
