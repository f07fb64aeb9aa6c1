import pytest

from geoglot.posts import Post


def status(content, **fields):
    account = {"id": "5", "acct": "heron@example.org"}
    return {"id": "11", "content": content, "language": "de", "account": account} | fields


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("<p>one<br />two</p><p>three</p>", "one\ntwo\n\nthree"),
        ("<p>&lt;b&gt; &amp;amp; it&#39;s &quot;so&quot;</p>", '<b> &amp; it\'s "so"'),
        ('<p><a href="https://example.org/tags/x">#<span>tag</span></a></p>', "#tag"),
        (
            '<a href="x"><span class="invisible">https://</span><span>example.org</span></a>',
            "https://example.org",
        ),
        ("", ""),
    ],
)
def test_html_becomes_text(read_one, content, text):
    assert read_one(status(content)) == Post(text, "11", language="de", author="heron@example.org")


def test_a_boost_has_the_original_text(read_one):
    original = status("<p>salut</p>", id="3", language="fr", account={"acct": "ibis"})
    post = read_one(status("", language=None, reblog=original))
    assert post == Post("salut", "11", language="fr", author="heron@example.org")
