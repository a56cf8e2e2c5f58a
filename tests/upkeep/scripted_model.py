"""A model's command for distill. It takes each line "LESSON: …" or "GENERAL: …" of a chat for a lesson.

Its argument is a folder. It appends each prompt to `prompts` there, and runs `script.py` there, if any,
which may change `answer`.
"""

import json
import sys
from pathlib import Path

folder, prompt = Path(sys.argv[1]), sys.stdin.buffer.read().decode()
with open(folder / "prompts", "a", encoding="utf-8", newline="") as log:
    log.write(prompt + "\0")
memory, records = (
    [json.loads(line) for line in part.split("\n") if line]
    for part in prompt.partition("\nMEMORY\n")[2].replace("\nFINDINGS\n", "\nCHATS\n").split("\nCHATS\n")
)
if distilling := prompt.startswith("You are the Distiller"):
    said = [(each["chat"], line) for each in records for line in each["text"].split("\n")]
    found = [
        {"text": line, "chat": chat} for chat, line in said if line.startswith(("LESSON: ", "GENERAL: "))
    ]
    answer = {"tags": {}, "candidates": found}
else:
    found = [(each["chat"], *each["text"].partition(": ")[::2]) for each in records if "text" in each]
    answer = {
        "edits": [
            {"op": "ADD", "text": text, "chat": chat, "general": kind == "GENERAL"}
            for chat, kind, text in found
        ]
    }
if (folder / "script.py").exists():
    exec((folder / "script.py").read_bytes())
print(f"Here you are:\n```json\n{json.dumps(answer)}\n```")
