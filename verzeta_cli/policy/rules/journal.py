"""What asks only at the level `unattended`, which promises that nothing is lost."""

from verzeta_cli.policy.verdict import FILES, RISKY, Rule

NOT_HELD = Rule(
    "journal.not-held",
    RISKY,
    FILES,
    "It removes or overwrites a file that the journal does not hold, so no undo could bring it back",
    "Write to a new file, or rename the old one within the project and keep it.",
)
