"""Runs a command beside a scripted model, inside a network namespace that has only loopback.

usage: python scripted_model.py SCRIPT REQUESTS COMMAND...

SCRIPT is a JSON object. Each key is a phrase of a prompt, and its value lists the model's turns after that prompt: a
string to say, or a tool's name and input. The body of each request is appended to the file REQUESTS.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8471
SET_INTERFACE_FLAGS, UP_AND_RUNNING = 0x8914, 0x41


def next_turn(script, messages):
    """Go by the latest known prompt and the turns since, because the clients also ask for titles."""
    turns = 0
    for message in reversed(messages):
        if message.get("role") == "assistant" or message.get("type") in ("function_call", "custom_tool_call"):
            turns += 1
        elif message.get("role") == "user":
            for phrase, steps in script.items():
                if phrase in json.dumps(message):
                    return steps[turns] if turns < len(steps) else "Done."
    return "OK."


def anthropic_events(turn, request):
    if isinstance(turn, str):
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn}, "end_turn"
    else:
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": turn[0], "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(turn[1])}, "tool_use"
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": request["model"]}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_events(turn):
    if isinstance(turn, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": turn}]}
    elif isinstance(turn[1], str):
        item = {"type": "custom_tool_call", "call_id": f"call_{uuid.uuid4().hex}", "name": turn[0], "input": turn[1]}
    else:
        namespace, _, name = turn[0].rpartition(".")
        call = {"call_id": f"call_{uuid.uuid4().hex}", "name": name, "arguments": json.dumps(turn[1])}
        item = {"type": "function_call", "namespace": namespace or None} | call
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock, self.server.requests.open("a") as log:
            print(json.dumps(request), file=log)
        if "/responses" in self.path:
            events = openai_events(next_turn(self.server.script, request["input"]))
        else:
            events = anthropic_events(next_turn(self.server.script, request["messages"]), request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events).encode())

    def log_message(self, *_):
        pass


def main(script, requests, *command):
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP_AND_RUNNING))
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    server.script, server.requests, server.lock = json.loads(script), Path(requests), threading.Lock()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return subprocess.run(command, stdin=subprocess.DEVNULL, timeout=180).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
