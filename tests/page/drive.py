"""The page of `diff --format html`, in Firefox. `scripts/test-tier2 review -- page` runs this with $KRENDER set."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import unittest
from pathlib import Path

import changes
from browser import ENTER, ESCAPE, TAB, Browser

HOSTILE = "</script><img src=x onerror=\"document.title='run'\"><!-- {{script}} ' & `</code>`"
DEPLOYMENT = "prod:HelmRelease/shop/web:Deployment/shop/web"
FOCUSED_CARD = "document.activeElement.dataset.index"


def hostile_change(repository: Path) -> Path:
    root = repository / "<b>root&q=1"

    def write(word: str, names: list[str]) -> None:
        text = "".join(f"line {number} {word if number in (5, 30) else 'stays'}\n" for number in range(40))
        data = {"markup": f"{HOSTILE} {word} \u202e", "text": text}
        objects: list[object] = [{"apiVersion": "a.io/v1", "kind": "<i>Kind", "metadata": {"name": "a"}, HOSTILE: word}]
        objects += [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": it}, "data": data} for it in names]
        changes.write(root / "<u>all.yaml", "\n---\n".join(json.dumps(it) for it in objects))

    changes.write(root / "kustomization.yaml", "resources: [<u>all.yaml]\n")
    write("before", [HOSTILE, f"gone{HOSTILE}"])
    changes.commit(repository)
    write("after", [HOSTILE])
    return repository


class PageTest(unittest.TestCase):
    browser: Browser
    small: Path
    large: Path
    hostile: Path

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, folder)
        krender = os.environ["KRENDER"]
        cls.small = changes.page_of(krender, changes.chart_upgrade(folder / "small"))
        cls.large = changes.page_of(krender, changes.fleet(folder / "large", 500))
        cls.hostile = changes.page_of(krender, hostile_change(folder / "hostile"))
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def count(self) -> str:
        return self.browser.visible_text("#count")

    def is_in_sight(self, element: str) -> bool:
        box = self.browser.evaluate(f"{element}.getBoundingClientRect().toJSON()")
        return bool(0 <= box["top"] < self.browser.evaluate("innerHeight"))

    def test_a_shared_hunk_stands_once_with_its_words_marked_and_its_cause(self) -> None:
        self.browser.open(self.small.as_uri() + "#kind=Deployment&q=spec.replicas")
        self.assertEqual(self.browser.texts(".field > code").count("spec.replicas"), 1)
        self.assertEqual(len(self.browser.texts(".card-head a")), 2)
        self.assertIn("edited at apps/shop/web.yaml:15", self.browser.texts(".hunk .place"))
        self.browser.open(self.small.as_uri() + "#kind=ConfigMap")
        self.assertEqual(self.browser.texts(".line"), ["example.com", "example.org"])
        self.assertEqual(self.browser.texts("del, ins"), ["com", "org"])
        self.assertEqual(len(self.browser.texts(".row")), 1)
        self.browser.click("#layout [value=unified]")
        self.assertEqual(len(self.browser.texts(".row")), 2)

    def test_search_finds_names_values_and_files_that_are_not_drawn(self) -> None:
        self.browser.open(self.large.as_uri())
        for words, count in [("APP019-worker24", 1), ("worker07-v2 region3", 2), ("app001/workloads", 25), ("nil", 0)]:
            self.browser.press(f"{ESCAPE}/{words}")
            self.assertEqual(self.count(), f"{count} of 500 objects", words)
        self.assertEqual(self.browser.visible_text("#cards"), "No change matches.")

    def test_filters_combine_and_survive_a_reload(self) -> None:
        self.browser.open(self.small.as_uri())
        self.browser.click("#totals [href='#fate=deleted']")
        self.assertRegex(self.count(), "^2 of")
        self.browser.click("#cluster [value=prod]")
        self.browser.call("POST", "/refresh")
        self.assertEqual(self.browser.texts("#tree a")[-1], "PersistentVolumeClaim/shop/web-uploads")
        self.assertRegex(self.count(), "^1 of")
        self.browser.click("#kind [value=Deployment]")
        self.assertRegex(self.count(), "^0 of")
        self.browser.click("#clear")
        self.assertRegex(self.count(), r"^\d+ objects$")

    def test_links_lead_to_one_object_and_back(self) -> None:
        self.browser.open(f"{self.small.as_uri()}#object={DEPLOYMENT}")
        self.assertEqual(set(self.browser.texts(".card h3")), {"updated Deployment/shop/web"})
        self.assertEqual(self.browser.texts("[aria-current]"), ["Deployment/shop/web"])
        self.assertTrue(self.is_in_sight("document.querySelector('.card')"))
        self.browser.click("#destroyed a")
        self.assertRegex(self.browser.visible_text(".card h3"), "^deleted PersistentVolumeClaim")
        self.browser.call("POST", "/back")
        self.browser.settle()
        self.assertIn(DEPLOYMENT, self.count())

    def test_the_tree_opens_down_to_an_object(self) -> None:
        self.browser.open(self.large.as_uri())
        self.assertEqual(len(self.browser.texts("#tree a")), changes.CLUSTERS)
        self.browser.click("#tree [aria-expanded=false]")
        self.browser.click("#tree [aria-expanded=false]")
        self.browser.click("#tree [href*='object=']")
        self.assertEqual(set(self.browser.texts(".card h3")), {"updated Deployment/default/app000-worker00"})

    def test_keys_move_through_changes_that_were_not_drawn(self) -> None:
        self.browser.open(self.large.as_uri())
        self.browser.press(TAB + ENTER + "j" * 41 + "k")
        self.assertEqual(self.browser.evaluate(FOCUSED_CARD), "39")
        self.assertTrue(self.is_in_sight("document.activeElement"))
        self.browser.press("vc")
        self.assertEqual(self.browser.evaluate(FOCUSED_CARD), "39")
        self.assertIn("name: main", self.browser.visible_text(".card:focus .context"))
        self.browser.press("?")
        self.assertIn("previous change", self.browser.visible_text("#keys"))
        self.browser.click("#close-keys")
        self.browser.press(f"/j{ESCAPE}/worker{ENTER}")
        self.assertEqual(self.browser.evaluate(FOCUSED_CARD), "0")

    def test_only_what_is_in_sight_is_drawn(self) -> None:
        self.browser.open(self.large.as_uri())
        for _ in range(3):
            self.browser.evaluate("scrollTo(0, document.body.scrollHeight)")
            self.browser.settle()
        titles = self.browser.texts(".card h3")
        self.assertLess(len(titles), 50)
        self.assertIn("app019-worker24", titles[-1])
        self.assertNotIn("app000-worker01", "".join(titles))
        self.browser.click("#draw-all")
        self.assertEqual(len(self.browser.texts(".card h3")), 501)

    def test_of_one_long_hunk_too_only_what_is_in_sight_is_drawn(self) -> None:
        repository = self.small.with_name("long")
        changes.write(repository / "kustomization.yaml", "resources: [all.yaml]\n")
        changes.write(repository / "all.yaml", "")
        changes.commit(repository)
        spec = {f"key{number:05}": number for number in range(20_000)}
        manifest = {"apiVersion": "a.io/v1", "kind": "Long", "metadata": {"name": "a"}, "spec": spec}
        changes.write(repository / "all.yaml", json.dumps(manifest))
        self.browser.open(changes.page_of(os.environ["KRENDER"], repository).as_uri())
        self.browser.evaluate("scrollTo(0, document.body.scrollHeight)")
        self.browser.settle()
        lines = self.browser.texts(".line")
        self.assertLess(len(lines), 500)
        self.assertEqual(lines[-1], "  key19999: 19999")

    def test_context_unfolds(self) -> None:
        self.browser.open(self.hostile.as_uri() + "#fate=updated&kind=ConfigMap")
        self.browser.click(".hunk .fold")
        self.assertNotIn("line 17 stays", self.browser.visible_text(".card"))
        for _ in self.browser.texts(".context .fold"):
            self.browser.click(".context .fold")
        self.assertIn("line 17 stays", self.browser.visible_text(".card"))

    def test_hostile_text_stays_text(self) -> None:
        self.browser.open(self.hostile.as_uri())
        self.browser.click(".context summary")
        self.assertEqual(self.browser.texts("img, i, u, body b:not(#totals b)"), [])
        self.assertEqual(len(self.browser.texts("script")), 2)
        self.assertRegex(self.browser.evaluate("document.title"), "^Differences")
        self.assertIn(f"updated ConfigMap/{HOSTILE}", self.browser.texts(".card h3"))
        self.assertIn(f"ConfigMap/gone{HOSTILE}", self.browser.visible_text("#destroyed"))
        self.assertIn("<i>Kind", self.browser.texts("#kind option"))
        self.assertNotIn("\u202e", self.browser.texts("body")[0])
        self.browser.click("#destroyed a")
        self.assertEqual(self.browser.texts(".card h3"), [f"deleted ConfigMap/gone{HOSTILE}"])

    def test_the_policy_stops_what_is_not_the_pages_own(self) -> None:
        page = self.small.with_name("tampered.html")
        addition = "<script>document.title = 'run'</script><style>h1 { display: none }</style>"
        changes.write(page, self.small.read_text(encoding="utf-8").replace("<header>", f"<header>{addition}"))
        self.browser.open(page.as_uri())
        self.assertRegex(self.browser.evaluate("document.title"), "^Differences")
        self.assertRegex(self.browser.visible_text("h1"), "^Differences")

    def test_a_narrow_window_needs_no_scrolling_sideways(self) -> None:
        # Firefox's own window does not get as narrow as a phone.
        frame = self.small.with_name("phone.html")
        for page in (self.small, self.hostile, self.large):
            changes.write(frame, f'<iframe src="{page.name}#q=e" width="360" height="740"></iframe>')
            self.browser.open(frame.as_uri())
            self.browser.call("POST", "/frame", {"id": 0})
            self.assertEqual(self.browser.evaluate("document.documentElement.scrollLeftMax"), 0, page.name)
            self.assertEqual(self.browser.texts(".line + .line"), [])
            self.assertGreater(self.browser.evaluate("document.querySelector('.line').offsetWidth"), 300)

    def test_the_theme_can_be_chosen(self) -> None:
        self.browser.open(self.small.as_uri())
        for theme, colour in [("dark", "rgb(18, 21, 26)"), ("light", "rgb(255, 255, 255)")]:
            self.browser.click(f"#theme [value={theme}]")
            self.assertEqual(self.browser.evaluate("getComputedStyle(document.body).backgroundColor"), colour)

    def test_the_plan_reads_without_scripts(self) -> None:
        browser = Browser(has_scripts=False)
        self.addCleanup(browser.close)
        browser.open(self.small.as_uri())
        text = browser.visible_text("body")
        for words in ("2 deleted", "Destroyed or refused", "PersistentVolumeClaim/shop/web-uploads", "need scripts"):
            self.assertIn(words, text)
        self.assertNotIn("All fates", text)


if __name__ == "__main__":
    unittest.main()
