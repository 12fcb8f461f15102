import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def attempt(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300)


def run(*command):
    done = attempt(*command)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def cc(*arguments):
    return run("backlight", "cc", *arguments)


def write(**sources):
    """main_c="..." writes main.c."""
    for name, text in sources.items():
        Path(".".join(name.rsplit("_", 1))).write_text(text)
