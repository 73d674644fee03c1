from pathlib import Path

import pytest

from scibench_core import Attachment, InputError, Task

PRODUCT = Task(id="product", prompt="6 7")


def test_a_script_reads_the_prompt_and_its_answer_file_is_graded(status):
    answer = "open(sys.argv[1], 'w', encoding='utf-8-sig').write(f'{int(a) * int(b)}\\r\\n')"
    Path("my agent.py").write_text(f"import sys\na, b = input().split()\n{answer}")
    assert status("command", PRODUCT, "42", command="python 'my agent.py' {answer}") == "pass"


def test_it_gets_the_attachments_and_neither_a_key_nor_the_users_files(quiz, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    Path("notes.txt").write_text("private")
    Path("-data $x.txt").write_text("attached")
    Path("agent.sh").write_text(f"#!/bin/sh\n(env; cat files/* {tmp_path}/notes.txt) > answer.md")
    Path("agent.sh").chmod(0o755)
    task = Task(id="t", prompt="$(exit)", attachments=[Attachment(path=Path("-data $x.txt"), media_type="text/plain")])
    run = quiz("command", (task, ""), agent_options={"command": "./agent.sh"})
    seen = run.submission(run.results()[0]).text
    assert [word for word in ("attached", "private", "sk-secret") if word in seen] == ["attached"]


@pytest.mark.parametrize("script", ["exit 3", "sleep 60", "ln -s /etc/passwd answer.md", "mkdir answer.md"])
def test_a_program_that_leaves_no_answer_fails(status, script):
    assert (
        status("command", PRODUCT, lambda answer: bool(answer.text), command=["sh", "-c", script], timeout=0.5)
        == "fail"
    )


def test_an_edited_program_does_not_resume_the_old_ones_run(quiz):
    Path("agent.py").write_text("")
    quiz("command", agent_options={"command": "python agent.py"}, output="A")
    Path("agent.py").write_text("print()")
    with pytest.raises(InputError, match="files_digest was"):
        quiz("command", agent_options={"command": "python agent.py"}, output="A")


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({}, "command: Field required"),
        ({"command": "./absent"}, "no program './absent'"),
        ({"command": "python absent.py"}, "no file 'absent.py'"),
        ({"command": "sh 'open"}, "No closing quotation"),
        ({"command": "sh", "paths": "absent"}, "absent does not exist"),
    ],
)
def test_a_bad_command_is_refused_before_any_work(quiz, options, named):
    with pytest.raises(InputError, match=named):
        quiz("command", agent_options=options)
