"""The HTML report's shell and its opening answer."""

import subprocess


def test_the_page_carries_the_json_report(lapwing, open_report):
    subprocess.run([lapwing, "run", "-o", "run", "--", "true"], check=True)
    page = open_report("run")
    carried = page.evaluate("JSON.parse(document.querySelector('[data-name=report]').text).usage")
    assert carried["wall_ns"] == page.report["usage"]["wall_ns"]
    assert page.text("#summary .strong").startswith("Ran for ")
