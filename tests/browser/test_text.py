"""From a file of reviews to a sentence of one's own, with the words behind its answer."""

import re

from playwright.sync_api import expect

from tests.browser.test_handover import upload

NOW = r"Now: (\w+)\s+Chance.*?([\d.]+)% · confidence δ ([\d.]+)"


def test_a_visitor_uploads_reviews_types_a_sentence_and_sees_why(app, data_dir):
    upload(app.open("data"), data_dir / "text_and_images" / "review_sentences.csv")
    page = app.go("What if").page

    def try_out(sentence):
        page.get_by_role("textbox", name="sentence").fill(sentence)
        page.keyboard.press("Enter")
        expect(page.locator(".bqr-words p")).to_have_text(sentence)
        answer, chance, delta = re.search(NOW, app.settle().text).groups()
        assert abs(abs(float(chance) / 100 - 0.5) - float(delta)) < 0.002
        return answer, float(chance)

    sentence = "The <b>soup</b> was delicious, though the waiter was slow."
    _, chance = try_out(sentence)
    assert "delicious" in page.locator(".bqr-words p .bqr-yes").all_inner_texts()
    slow = page.locator(".bqr-words p .bqr-no", has_text="slow")
    before, after = map(int, re.findall(r"(\d+)%", slow.get_attribute("title")))
    assert abs(before - chance) < 0.6
    assert abs(after - try_out(sentence.replace("slow", ""))[1]) < 0.6
    assert try_out("What a great, friendly little bakery.")[0] == "1"

    assert try_out("zxqv wrtp lkjh gfds")[0] == "Review"
    assert "worded unlike the training texts" in app.text

    words = app.go("Explain").chart("words-0")["layout"]["yaxis"]["ticktext"]
    assert {"great", "excellent", "love"} & set(words[:8])
    assert {"worst", "terrible", "awful"} & set(words[8:])
