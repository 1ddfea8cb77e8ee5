"""How each model API carries a tool call and its result. With no call, a reply ends the turn."""

import json

TOKENS_IN, TOKENS_OUT = 100, 20  # the usage of every reply
LAST_WORD = "done"


class _Format:
    def is_agent_turn(self, request):
        """Agents also ask for titles and summaries, and offer no tools then."""
        return bool(request.get("tools"))


class AnthropicMessages(_Format):
    def results(self, request):
        blocks = [b for m in request["messages"] if isinstance(m["content"], list) for b in m["content"]]
        return [(b["tool_use_id"], b.get("content", "")) for b in blocks if b["type"] == "tool_result"]

    def reply(self, path, request, id, call):
        if call:
            empty, stop = {"type": "tool_use", "id": id, "name": call.name, "input": {}}, "tool_use"
            whole, delta = {"input": call.input}, {"type": "input_json_delta", "partial_json": json.dumps(call.input)}
        else:
            empty, stop = {"type": "text", "text": ""}, "end_turn"
            whole, delta = {"text": LAST_WORD}, {"type": "text_delta", "text": LAST_WORD}
        usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
        message = {"type": "message", "id": f"msg_{id}", "role": "assistant", "model": request["model"], "usage": usage}
        if not request.get("stream"):
            return message | {"content": [empty | whole], "stop_reason": stop}
        return [
            {"type": "message_start", "message": message | {"content": [], "stop_reason": None}},
            {"type": "content_block_start", "index": 0, "content_block": empty},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
            {"type": "message_stop"},
        ]


class OpenAIResponses(_Format):
    def is_agent_turn(self, request):
        """For some models, Codex lists its tools in the input. Its screen asks for a title, in a given format."""
        return "format" not in (request.get("text") or {})

    def results(self, request):
        return [(i["call_id"], i["output"]) for i in request["input"] if i.get("type", "").endswith("_call_output")]

    def reply(self, path, request, id, call):
        usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
        return [
            {"type": "response.created", "response": {"id": f"resp_{id}"}},
            {"type": "response.output_item.done", "item": self._item(id, call)},
            {"type": "response.completed", "response": {"id": f"resp_{id}", "usage": usage}},
        ]

    def _item(self, id, call):
        if not call:
            content = [{"type": "output_text", "text": LAST_WORD}]
            return {"type": "message", "id": "msg", "role": "assistant", "content": content}
        item = {"call_id": id, "name": call.name} | ({"namespace": call.namespace} if call.namespace else {})
        if isinstance(call.input, str):
            return item | {"type": "custom_tool_call", "input": call.input}
        return item | {"type": "function_call", "arguments": json.dumps(call.input)}


class OpenAIChat(_Format):
    def results(self, request):
        return [(m["tool_call_id"], m["content"]) for m in request["messages"] if m["role"] == "tool"]

    def reply(self, path, request, id, call):
        message, finish = {"role": "assistant", "content": LAST_WORD}, "stop"
        if call:
            function = {"name": call.name, "arguments": json.dumps(call.input)}
            calls = [{"index": 0, "id": id, "type": "function", "function": function}]
            message, finish = {"role": "assistant", "tool_calls": calls}, "tool_calls"
        usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
        choice = {"index": 0, "delta" if request.get("stream") else "message": message, "finish_reason": finish}
        completion = {"id": f"chat_{id}", "created": 0, "model": request["model"], "usage": usage, "choices": [choice]}
        return [completion, "[DONE]"] if request.get("stream") else completion


class Gemini(_Format):
    def is_agent_turn(self, request):
        return any("functionDeclarations" in tool for tool in request.get("tools", []))

    def results(self, request):
        answers = [p["functionResponse"] for c in request["contents"] for p in c["parts"] if "functionResponse" in p]
        # Gemini CLI may put the tool's name before the id.
        return [(a["id"].removeprefix(f"{a['name']}__"), a["response"]) for a in answers]

    def reply(self, path, request, id, call):
        # From its 30th turn, Gemini CLI asks whether it is in a loop, and retries until the answer is JSON.
        text = "{}" if request.get("generationConfig", {}).get("responseMimeType") == "application/json" else LAST_WORD
        part = {"functionCall": {"id": id, "name": call.name, "args": call.input}} if call else {"text": text}
        usage = {
            "promptTokenCount": TOKENS_IN,
            "candidatesTokenCount": TOKENS_OUT,
            "totalTokenCount": TOKENS_IN + TOKENS_OUT,
        }
        candidate = {"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        response = {"candidates": [candidate], "usageMetadata": usage}
        return [response] if ":stream" in path else response


_BY_ENDPOINT = {
    "/messages": AnthropicMessages(),
    "/responses": OpenAIResponses(),
    "/chat/completions": OpenAIChat(),
    ":generateContent": Gemini(),
    ":streamGenerateContent": Gemini(),
}


def format_for(path):
    endpoint = path.partition("?")[0]
    return next((wire for ending, wire in _BY_ENDPOINT.items() if endpoint.endswith(ending)), None)
