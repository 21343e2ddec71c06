"""A local server that follows Anthropic's Messages API and OpenAI's chat completions."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def events_in(prompt):
    return [line for line in map(json.loads, prompt.partition("\nSessions:\n")[2].splitlines()) if "n" in line]


def journal_in(prompt):
    return [json.loads(line) for line in prompt.partition("\nJournal:\n")[2].partition("\nSessions:")[0].splitlines()]


def entry(text, events=(1,), **fields):
    return {"text": text, "events": list(events), "state": "keep", "kind": "rule", "confidence": 0.8} | fields


class FakeApi(ThreadingHTTPServer):
    """`decide` maps a prompt to entries, or to the reply's raw text."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.decide = lambda prompt: []
        self.override = lambda body, prompt: None  # may give a status and a body of its own
        self.status, self.is_cut_off = 200, False
        self.prompts, self.requests = [], []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def reply(self, path, prompt):
        decided = self.decide(prompt)
        text = decided if isinstance(decided, str) else json.dumps({"entries": decided})
        if path == "/v1/chat/completions":
            choice = {"message": {"content": text}, "finish_reason": "length" if self.is_cut_off else "stop"}
            return {"choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 200}}
        return {
            "type": "message",
            "content": [{"type": "thinking", "thinking": "", "signature": "x"}, {"type": "text", "text": text}],
            "stop_reason": "max_tokens" if self.is_cut_off else "end_turn",
            "usage": {"input_tokens": 1000, "output_tokens": 200},
        }


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        api, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = {"type": "error", "error": {"type": "api_error", "message": "not now"}}
        status = api.status
        if status == 200:
            api.requests.append((self.headers, body))
            api.prompts.append(body["messages"][0]["content"])
            status, answer = api.override(body, api.prompts[-1]) or (200, api.reply(self.path, api.prompts[-1]))
        data = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
