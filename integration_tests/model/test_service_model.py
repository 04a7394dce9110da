"""The service's MODEL setting, with LangChain's real client and a scripted server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from service_process import running_service

from handrail.runner.guard import allow_loopback

KEY = "sk-not-a-real-key-123"
REFUND = {"name": "Refund", "arguments": '{"order": "A1", "cents": 5}'}


class Provider(BaseHTTPRequestHandler):
    """Fails with the status that a request names. Otherwise it asks for a refund, then answers."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        text = request["messages"][1]["content"]
        message = {"role": "assistant", "content": "Done.\x00"}
        if len(request["messages"]) == 2:
            message["tool_calls"] = [{"id": "1", "type": "function", "function": REFUND}]
        body = (
            {"error": {"message": KEY}} if text.isdigit() else {"choices": [{"message": message}]}
        )
        self.send_response_only(int(text) if text.isdigit() else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


def test_tools_are_offered_and_every_request_is_charged(tmp_path):
    with allow_loopback(), HTTPServer(("127.0.0.1", 0), Provider) as provider:
        provider.requests = []
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{provider.server_port}/v1"
        settings = {"MODEL": "openai:tiny", "OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": url}
        with running_service(tmp_path, BUDGET="2", **settings) as service:
            for text in ("401", "500", "refund"):
                service.submit(text, text)
            service.decide(service.once("refund", "waiting"), action="approve")
            assert service.once("refund", "done")["answer"] == "Done.\x00"
            assert "HTTP 401" in service.once("401", "stopped")["error"]
            assert "budget" in service.once("500", "stopped")["error"]
        provider.shutdown()
    asked = sorted(request["messages"][1]["content"] for request in provider.requests)
    assert asked == ["401", "500", "500", "refund", "refund"]
    offered = [tool["function"]["name"] for tool in provider.requests[0]["tools"]]
    assert offered == ["LookUpOrder", "Refund"]
    for kept in ("log", "service.sqlite"):
        assert KEY.encode() not in (tmp_path / kept).read_bytes()
