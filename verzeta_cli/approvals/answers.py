"""What a person can say to a request. Nothing beneath a guarded command can say it."""

from verzeta_cli.approvals import queue
from verzeta_cli.approvals.request import APPROVED, DENIED, Request
from verzeta_cli.config.editor import editing_config
from verzeta_cli.config.grants import new_grant
from verzeta_cli.errors import VzError
from verzeta_cli.policy.grants import answers, is_sweeping, rules_to_keep_to, suggest_pattern
from verzeta_cli.state.ancestry import refuse_if_guarded
from verzeta_cli.text.terminal import visible


def approve(id: int) -> Request:
    refuse_if_guarded()
    return queue.answer(id, APPROVED)


def deny(id: int, message: str | None = None) -> Request:
    refuse_if_guarded()
    return queue.answer(id, DENIED, message=message or None)


def approve_always(id: int, patterns: list[str] | None = None) -> Request:
    """Approve, and save grants for the request's project that answer every part of it from now on."""
    refuse_if_guarded()
    request = queue.open_request(id)
    offered = suggested_patterns(request)
    patterns = patterns or offered
    _check_patterns(patterns, request)
    grants = [
        # The user's own pattern means all that it says. An offered one stands for what this request showed.
        new_grant(request.tool, pattern, request.project, rules_met(pattern, request) if pattern in offered else ())
        for pattern in patterns
    ]
    with editing_config() as editor:  # first, so that every call that waits finds them
        added = editor.add_grants(grants)
    try:
        return queue.answer(id, APPROVED, grant=" ".join(grant.id for grant in grants))
    except VzError:  # it was answered elsewhere or ran out meanwhile
        with editing_config() as editor:
            editor.remove_grants({grant.id for grant in added})
        raise


def suggested_patterns(request: Request) -> list[str]:
    """The fewest patterns that answer every part; none if some part must be answered each time."""
    patterns: list[str] = []
    for subject in request.subjects:
        if not any(answers(request.tool, pattern, subject, request.project) for pattern in patterns):
            pattern = suggest_pattern(subject, request.project)
            if pattern is None:
                return []
            patterns.append(pattern)
    return patterns if request.project else []


def rules_met(pattern: str, request: Request) -> list[str]:
    met = [subject for subject in request.subjects if answers(request.tool, pattern, subject, request.project)]
    return rules_to_keep_to(pattern, met)


def _check_patterns(patterns: list[str], request: Request) -> None:
    if request.project is None:
        raise VzError(f"request {request.id} has no project to keep a grant for. Approve it once.")
    if not patterns:
        raise VzError(
            f"request {request.id} has a part that no grant can answer, so it asks each time. Approve it once."
        )
    matched = {
        pattern: [subject for subject in request.subjects if answers(request.tool, pattern, subject, request.project)]
        for pattern in patterns
    }
    for pattern, subjects in matched.items():
        if is_sweeping(request.tool, pattern):
            raise VzError(f"`{visible(pattern)}` covers any program. If you mean that, use `vz grant add --force`.")
        if not subjects:
            raise VzError(
                f"the pattern `{visible(pattern)}` does not match request {request.id}, so nothing was saved."
            )
    for subject in request.subjects:
        if not any(subject in subjects for subjects in matched.values()):
            raise VzError(f"no pattern covers `{visible(subject.part[:200])}`, so nothing was saved.")
