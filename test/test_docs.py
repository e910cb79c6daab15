import os
import re
import subprocess

import pytest

from support import ADA, COMMAND, GRACE, ROOT, cli, pair, readme_commands, write_photo

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", ["python.md", "video.md"])
def test_the_examples_print_what_their_comments_say(page, tmp_path, monkeypatch, capsys):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    example = "".join(blocks)
    assert "print(" in example
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", example)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
        assert (page.parent / target).exists()


def test_the_readmes_commands(url, tmp_path):
    """With a stream for the webcam. The ROS tests take the launch lines."""
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    write_photo(tmp_path / "staff/Grace/1.png", GRACE)
    write_photo(tmp_path / "party.jpg", pair(ADA, GRACE))
    printed = {}
    for words in readme_commands("face-perception"):
        if words == ["run"]:
            with subprocess.Popen(
                [*COMMAND, "run", url], stdout=subprocess.PIPE, env=environment
            ) as run:
                printed["run"] = run.stdout.readline().decode()
                run.terminate()
        else:
            words = [url if word == "0" else word for word in words]
            printed[words[0]] = cli(*words, cwd=tmp_path, env=environment).stdout
    assert printed["run"].endswith("Ada\n")
    assert set(printed["identify"].removeprefix("party.jpg: ").strip().split(", ")) == {
        "Ada",
        "Grace",
    }
    for [target] in readme_commands("make"):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()
