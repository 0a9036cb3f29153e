"""The tools of an imported Agent Skills folder. The decoder sees their descriptions, so those hold none of its text."""

from ss.lang import access
from ss.lang.effects import AgentSkill, Param, Signature, Wording

SKILL_FILE = "SKILL.md"


def is_agent_skill(source: str) -> bool:
    """Whether an import names a SKILL.md."""
    return "://" not in source and source.replace("\\", "/").rpartition("/")[2].lower() == SKILL_FILE.lower()


def agent_skill_tools(alias: str, skill: AgentSkill) -> dict[str, Signature]:
    runs = Wording(
        does=f"run the script {{command}} of the skill {alias}[ for at most {{timeout}} seconds]"
        "[ with options={options}], which is outside the infer promise"
    )
    rows = (
        (
            "instructions",
            (),
            "Give the text of the skill's instructions, to put in a prompt.",
            access.GIVES_INSTRUCTIONS,
            Wording(gives=f"the instructions of the skill {alias}"),
        ),
        (
            "file",
            (Param("name", "path"),),
            "Read the text of a file in the skill's folder.",
            access.READS_SKILL_FILE,
            Wording(gives=f"the text of the file {{name}} of the skill {alias}"),
        ),
        (
            "run",
            (Param("command"), Param("timeout", "number", False), Param("options", "yes/no", False)),
            "Run a script in the skill's folder, with any arguments after its name. It needs --allow-shell.",
            access.RUNS_COMMAND,
            runs,
        ),
    )
    return {
        f"{alias}.{name}": Signature(f"{alias}.{name}", params, about, row, "text", wording=wording, agent_skill=skill)
        for name, params, about, row, wording in rows
    }
