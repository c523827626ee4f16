import html
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd

from core.cli import main
from core.data import ReadOptions, read_table
from core.scoring.matching import Matches
from core.studies.scoring_flags import scoring_flags
from tests.helpers import run


def site(seed):
    random = np.random.default_rng(seed)
    crp, pulse = random.normal([50, 80], 10, (80, 2)).round(1).T
    died = np.where(crp + pulse + random.normal(0, 20, 80) > 130, "yes", "no")
    return pd.DataFrame({"crp": crp, "pulse": pulse, "age": random.normal(60, 9, 80), "died": died})


def test_the_command_in_a_validations_paper_repeats_it(
    tmp_path, monkeypatch, capsys, without_rivals
):
    monkeypatch.chdir(tmp_path)
    table = read_table(site(0).to_csv(index=False).encode())
    Path("MODEL.json").write_bytes(
        run("own", table, "died", model="penalised").to_model("m").to_bytes()
    )
    other = site(1).rename(columns={"crp": "marker A", "died": "fate"})
    other["fate"] = other["fate"].map({"yes": "RIP", "no": "home"})
    other.loc[:5, "marker A"] = 99.9
    other.to_csv("site b.csv", index=False)

    def validation(command):
        assert main([*shlex.split(command), "--json"]) == 0
        return capsys.readouterr().out

    first = validation(
        "predict MODEL.json 'site b.csv' --match 'marker A=crp' --match fate=died --match =age "
        "--level fate=RIP=yes --level fate=home=no --missing 'marker A=99.9' --ignore pulse "
        "--report paper.html"
    )
    [command] = re.findall(
        "bedside (predict .*) --report", html.unescape(Path("paper.html").read_text("utf-8"))
    )
    assert validation(command) == first


def test_the_flags_quote_no_stray_word_and_no_identifier():
    frame = site(0).assign(id=[f"P{n}" for n in range(80)])
    frame.loc[:1, "died"] = "Mrs Smith", "9"
    names = {"Mrs Smith": "", "9": ""}
    options = ReadOptions(derived={"x": 'id = "P17"'}).with_column(
        "died", level_names=names, label="Death"
    )
    flags = scoring_flags(read_table(frame.to_csv(index=False).encode()), options, Matches())
    assert flags == ["--derive='x=id = …'", "--missing='died=(withheld)'", "--missing=died=9"]
