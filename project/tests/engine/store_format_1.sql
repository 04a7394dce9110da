-- An Engine store of format 1, with one job in review. Every later release must open it.
BEGIN TRANSACTION;
CREATE TABLE events (id INTEGER PRIMARY KEY, run_id TEXT NOT NULL, body TEXT NOT NULL, checksum INTEGER);
INSERT INTO "events" VALUES(1,'run','{"detail":"starts the job","kind":"started","phase":"ACTIVE","tick":5,"version":1}',649286313);
INSERT INTO "events" VALUES(2,'run','{"detail":"pays for planner step 1","kind":"step_paid","phase":"ACTIVE","tick":5,"version":2}',1825997707);
INSERT INTO "events" VALUES(3,'run','{"detail":"reserves lookup(\"opening_hours\")","kind":"reserved","phase":"RESERVED","tick":5,"version":3}',2651957516);
INSERT INTO "events" VALUES(4,'run','{"detail":"marks lookup(\"opening_hours\") as started","kind":"call_marked","phase":"RESERVED","tick":5,"version":4}',4182074736);
INSERT INTO "events" VALUES(5,'run','{"detail":"reads 1 fact","kind":"fact_read","phase":"ACTIVE","tick":5,"version":5}',153770819);
INSERT INTO "events" VALUES(6,'run','{"detail":"pays for planner step 2","kind":"step_paid","phase":"ACTIVE","tick":5,"version":6}',2361381727);
INSERT INTO "events" VALUES(7,'run','{"detail":"drafts revision 1","kind":"drafted","phase":"REVIEW","tick":5,"version":7}',425609180);
INSERT INTO "events" VALUES(8,'run','{"detail":"malformed_decision","kind":"review_refused","phase":"REVIEW","tick":5,"version":7}',78379297);
CREATE TABLE jobs (run_id TEXT PRIMARY KEY, version INTEGER NOT NULL, body TEXT NOT NULL, checksum INTEGER);
INSERT INTO "jobs" VALUES('run',7,'{"budget":{"planner_steps":8,"review_ticks":10,"tool_calls":3},"cites":["opening_hours"],"deadline":15,"decision":null,"digest":"4c9f3a69e79d7b3140b5e838bf5e9fa772873c65353e8804e6813a113a2a67a6","draft":"Thank you for asking. The museum is open from 10:00 to 17:00, Tuesday to Sunday.","drafted_at":5,"facts":[{"text":"The museum is open from 10:00 to 17:00, Tuesday to Sunday.","topic":"opening_hours"}],"pending":null,"phase":"REVIEW","planner_steps":2,"question":"When is the museum open?","receipt":null,"revision":1,"run_id":"run","stop_reason":null,"tool_calls":1,"version":7}',1752124122);
CREATE INDEX events_by_run ON events (run_id);
COMMIT;
PRAGMA application_id = 1213350220;
PRAGMA user_version = 1;
