"""A local server that follows the Messages and Message Batches API."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def events_in(prompt):
    return [json.loads(line) for line in prompt.partition("\nEvents:\n")[2].splitlines()]


def memories_in(prompt):
    return [json.loads(line) for line in re.findall(r'^\{"memory".*', prompt, re.M)]


def decision(action, events, summary="", **fields):
    usual = {"reason": "because", "memory": None, "trigger": "correction", "key": "", "confidence": 0.8}
    return usual | {"action": action, "events": events, "summary": summary} | fields


class FakeApi(ThreadingHTTPServer):
    """`decide` maps a prompt to decisions, or to the reply's raw text."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.decide = lambda prompt: []
        self.status, self.stop_reason, self.batch_ends, self.entry_type = 200, "end_turn", True, "succeeded"
        self.prompts, self.batches, self.bodies = [], {}, []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def message(self, parameters):
        decided = self.decide(parameters["messages"][0]["content"])
        text = decided if isinstance(decided, str) else json.dumps({"decisions": decided})
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": parameters["model"],
            "content": [{"type": "thinking", "thinking": "", "signature": "x"}, {"type": "text", "text": text}],
            "stop_reason": self.stop_reason,
            "usage": {"input_tokens": 1000, "output_tokens": 200},
        }

    def batch(self, name):
        return {
            "id": name,
            "type": "message_batch",
            "processing_status": "ended" if self.batch_ends else "in_progress",
            "results_url": f"{self.url}/v1/messages/batches/{name}/results" if self.batch_ends else None,
        }

    def results(self, name):
        for entry in reversed(self.batches[name]):
            message = {"message": self.message(entry["params"])} if self.entry_type == "succeeded" else {}
            yield json.dumps({"custom_id": entry["custom_id"], "result": {"type": self.entry_type} | message})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        api, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if api.status != 200 or self.headers["Authorization"] != "Bearer test-key":
            return self.fail(api.status if api.status != 200 else 401)
        sent = [entry["params"] for entry in body["requests"]] if "requests" in body else [body]
        api.bodies += sent
        api.prompts += [parameters["messages"][0]["content"] for parameters in sent]
        if self.path.endswith("/batches"):
            api.batches[name := f"msgbatch_{len(api.batches)}"] = body["requests"]
            return self.send(200, json.dumps(api.batch(name)))
        return self.send(200, json.dumps(api.message(body)))

    def do_GET(self):
        name, _, results = self.path.removeprefix("/v1/messages/batches/").partition("/")
        if name not in self.server.batches:
            return self.fail(404)
        return self.send(200, "\n".join(self.server.results(name)) if results else json.dumps(self.server.batch(name)))

    def fail(self, status):
        self.send(status, json.dumps({"type": "error", "error": {"type": "api_error", "message": "not now"}}))

    def send(self, status, text):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
