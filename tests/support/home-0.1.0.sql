-- The database of a home that version 0.1.0 wrote through its commands, in London on 2 January 2027. Never edit it.
-- The triggers fill the full-text indexes. {papers} stands for the added folder.
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE TABLE runs (
    trace_id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    text TEXT NOT NULL,
    source TEXT NOT NULL,
    language TEXT NOT NULL,
    addressed INTEGER NOT NULL,
    decider TEXT NOT NULL,
    process_id INTEGER NOT NULL,
    started_at REAL NOT NULL,
    seconds REAL NOT NULL,
    outcome TEXT NOT NULL,
    answer TEXT NOT NULL,
    memories TEXT NOT NULL,
    requests TEXT NOT NULL
);
CREATE INDEX runs_by_time ON runs (started_at);
CREATE INDEX runs_by_conversation ON runs (conversation, started_at);
CREATE INDEX runs_unfinished ON runs (outcome) WHERE outcome = 'running';
CREATE TABLE steps (
    id TEXT PRIMARY KEY,
    trace_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    parent TEXT NOT NULL,
    call_id TEXT NOT NULL,
    round INTEGER NOT NULL,
    tool TEXT NOT NULL,
    args TEXT NOT NULL,
    status TEXT NOT NULL,
    approved INTEGER NOT NULL,
    result TEXT NOT NULL,
    data TEXT NOT NULL,
    sources TEXT NOT NULL,
    partial INTEGER NOT NULL,
    updated_at REAL NOT NULL,
    seconds REAL NOT NULL
);
CREATE INDEX steps_by_run ON steps (trace_id);
CREATE INDEX steps_waiting ON steps (updated_at) WHERE status = 'waiting';
CREATE TABLE journal (
    id INTEGER PRIMARY KEY,
    change INTEGER NOT NULL,
    label TEXT NOT NULL,
    table_name TEXT NOT NULL,
    row_id INTEGER NOT NULL,
    before TEXT
);
CREATE TABLE timers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    seconds REAL NOT NULL,
    due_at REAL,
    paused_seconds REAL,
    language TEXT NOT NULL
);
CREATE TABLE reminders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    due_at REAL NOT NULL,
    repeat TEXT NOT NULL,
    anchor TEXT NOT NULL,
    language TEXT NOT NULL
);
CREATE INDEX reminders_by_time ON reminders (due_at);
CREATE TABLE lists (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    used_at REAL NOT NULL
);
CREATE TABLE list_items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    list_id INTEGER NOT NULL REFERENCES lists,
    text TEXT NOT NULL
);
CREATE INDEX list_items_by_list ON list_items (list_id);
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    terms TEXT NOT NULL,
    created_at REAL NOT NULL
);
CREATE VIRTUAL TABLE notes_fts USING fts5 (terms, content = notes, content_rowid = id, tokenize = 'porter unicode61');
CREATE TRIGGER note_added AFTER INSERT ON notes BEGIN
    INSERT INTO notes_fts (rowid, terms) VALUES (new.id, new.terms);
END;
CREATE TRIGGER note_removed AFTER DELETE ON notes BEGIN
    INSERT INTO notes_fts (notes_fts, rowid, terms) VALUES ('delete', old.id, old.terms);
END;
CREATE TABLE forecasts (
    city TEXT PRIMARY KEY,
    fetched_at REAL NOT NULL,
    forecast TEXT NOT NULL
);
CREATE TABLE index_revisions (name TEXT PRIMARY KEY, revision INTEGER NOT NULL DEFAULT 0);
CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    terms TEXT NOT NULL,
    topic TEXT NOT NULL,
    -- Empty unless the memory is a turn of an imported conversation.
    speaker TEXT NOT NULL,
    -- Added to its score in every search.
    prior REAL NOT NULL,
    created_at REAL NOT NULL,
    superseded_by INTEGER REFERENCES memories ON DELETE SET NULL DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX memories_by_topic ON memories (topic);
CREATE INDEX memories_superseded ON memories (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE VIEW memories_entries AS SELECT id, text, speaker, prior FROM memories WHERE superseded_by IS NULL;
CREATE VIRTUAL TABLE memories_words USING fts5 (
    terms, content = memories, content_rowid = id, columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TABLE memories_vectors (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    id INTEGER NOT NULL UNIQUE REFERENCES memories ON DELETE CASCADE,
    vector BLOB NOT NULL
);
CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN
    INSERT INTO memories_words (rowid, terms) VALUES (new.id, new.terms);
END;
CREATE TRIGGER memory_changed AFTER UPDATE ON memories BEGIN
    UPDATE index_revisions SET revision = revision + 1 WHERE name = 'memories';
END;
CREATE TRIGGER memory_removed AFTER DELETE ON memories BEGIN
    INSERT INTO memories_words (memories_words, rowid, terms) VALUES ('delete', old.id, old.terms);
    UPDATE index_revisions SET revision = revision + 1 WHERE name = 'memories';
END;
CREATE TABLE folders (path TEXT PRIMARY KEY);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    stamp TEXT NOT NULL,
    problem TEXT NOT NULL
);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    heading TEXT NOT NULL,
    -- The file's name and the headings above the passage, which are searched with it.
    context TEXT NOT NULL,
    text TEXT NOT NULL,
    terms TEXT NOT NULL
);
CREATE INDEX passages_by_document ON passages (document);
CREATE VIEW passages_entries AS SELECT id, context || '. ' || text AS text, '' AS speaker, 0 AS prior FROM passages;
CREATE VIRTUAL TABLE passages_words USING fts5 (
    terms, content = passages, content_rowid = id, columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TABLE passages_vectors (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    id INTEGER NOT NULL UNIQUE REFERENCES passages ON DELETE CASCADE,
    vector BLOB NOT NULL
);
CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    INSERT INTO passages_words (rowid, terms) VALUES (new.id, new.terms);
END;
CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    INSERT INTO passages_words (passages_words, rowid, terms) VALUES ('delete', old.id, old.terms);
    UPDATE index_revisions SET revision = revision + 1 WHERE name = 'passages';
END;
CREATE TABLE rung (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    seconds REAL,
    rang_at REAL NOT NULL
);
CREATE TABLE timed_mute (ends_at REAL NOT NULL);
INSERT INTO _sqlite_migrations VALUES (1,'assistant','001_runs','2027-01-02 10:10:21.330279+00:00');
INSERT INTO _sqlite_migrations VALUES (2,'assistant','002_journal','2027-01-02 10:10:21.331025+00:00');
INSERT INTO _sqlite_migrations VALUES (3,'assistant','003_schedule','2027-01-02 10:10:21.332268+00:00');
INSERT INTO _sqlite_migrations VALUES (4,'assistant','004_everyday','2027-01-02 10:10:21.334256+00:00');
INSERT INTO _sqlite_migrations VALUES (5,'assistant','005_memories','2027-01-02 10:10:21.337457+00:00');
INSERT INTO _sqlite_migrations VALUES (6,'assistant','006_documents','2027-01-02 10:10:21.340013+00:00');
INSERT INTO _sqlite_migrations VALUES (7,'assistant','007_snooze','2027-01-02 10:10:21.340802+00:00');
INSERT INTO runs VALUES ('3314df1602','3314df1602','timer_start(seconds=1, name="egg")','keyboard','en',1,'commands',648,1.7988846217752814293e+09,8.80639553070068359375e-02,'done','Egg timer set for 1 second. Nothing is running that would ring it: start ''assistant'' or ''assistant listen''.','[]','[]');
INSERT INTO runs VALUES ('2792db5400','3314df1602','remember that I live in Leeds','keyboard','en',1,'commands',648,1.79888462306799507134e+09,6.17873668670654296875e-02,'done','Remembered: "I live in Leeds"','[]','[]');
INSERT INTO runs VALUES ('cd37264547','3314df1602','remember that I moved to York','keyboard','en',1,'commands',648,1.79888462313024687774e+09,5.5730342864990234375e-03,'done','Remembered: "I moved to York". That replaces "I live in Leeds"; say "undo" to restore it.','[]','[]');
INSERT INTO runs VALUES ('0bf1b5e94c','3314df1602','remember that the dentist is tomorrow at 3pm','keyboard','en',1,'commands',648,1.79888462313622426993e+09,7.7307224273681640625e-03,'done','Remembered: "the dentist is tomorrow at 3pm"','[]','[]');
INSERT INTO runs VALUES ('cef9556c75','3314df1602','记住我的车位是B17','keyboard','zh',1,'commands',648,1.79888462314436054227e+09,1.00186824798583984375e-01,'done','记住了：“我的车位是B17”','[]','[]');
INSERT INTO runs VALUES ('2b5d815a84','3314df1602','remember that the vault word is heron','keyboard','en',1,'commands',648,1.79888462324516201014e+09,4.756450653076171875e-03,'done','Remembered: "the vault word is heron"','[]','[]');
INSERT INTO runs VALUES ('6d4ae37ef4','3314df1602','undo','keyboard','en',1,'commands',648,1.79888462325033521649e+09,1.2313365936279296875e-02,'done','Undid this: remembering "the vault word is heron"','[]','[]');
INSERT INTO runs VALUES ('08c42cfb20','3314df1602','take a note: the meter reads 4821','keyboard','en',1,'commands',648,1.79888462326319503777e+09,5.794525146484375e-03,'done','Noted: the meter reads 4821','[]','[]');
INSERT INTO runs VALUES ('63d62d4a4e','3314df1602','take a note: ask Dana about the raise','keyboard','en',1,'commands',648,1.79888462326949501038e+09,4.2972564697265625e-03,'done','Noted: ask Dana about the raise','[]','[]');
INSERT INTO runs VALUES ('ea309e499e','3314df1602','delete the note about Dana','keyboard','en',1,'commands',648,1.79888462327428960804e+09,6.73007965087890625e-03,'done','Deleted the note: ask Dana about the raise','[]','[]');
INSERT INTO runs VALUES ('335dc469b4','3314df1602','add milk and eggs to the shopping list','keyboard','en',1,'commands',648,1.79888462328145551684e+09,8.4974765777587890625e-03,'done','Added milk and eggs to the shopping list.','[]','[]');
INSERT INTO runs VALUES ('9af3862b1f','3314df1602','set a pasta timer for ten minutes','keyboard','en',1,'commands',648,1.79888462329049134257e+09,6.655216217041015625e-03,'done','Pasta timer set for 10 minutes. Nothing is running that would ring it: start ''assistant'' or ''assistant listen''.','[]','[]');
INSERT INTO runs VALUES ('600b6ec2d0','3314df1602','pause the pasta timer','keyboard','en',1,'commands',648,1.79888462329754710193e+09,5.096912384033203125e-03,'done','Paused the pasta timer with 10 minutes left.','[]','[]');
INSERT INTO runs VALUES ('197e69e37c','3314df1602','set a tea timer for an hour','keyboard','en',1,'commands',648,1.79888462330303645136e+09,4.3046474456787109375e-03,'done','Tea timer set for 1 hour. Nothing is running that would ring it: start ''assistant'' or ''assistant listen''.','[]','[]');
INSERT INTO runs VALUES ('9621aa315c','3314df1602','set an alarm for 7 am every day','keyboard','en',1,'commands',648,1.79888462330781364446e+09,9.3858242034912109375e-03,'done','Alarm at 07:00 tomorrow (every day). Nothing is running that would ring it: start ''assistant'' or ''assistant listen''.','[]','[]');
INSERT INTO runs VALUES ('b1755d4985','3314df1602','what''s the weather in Paris','keyboard','en',1,'commands',648,1.79888462331805801391e+09,1.925067901611328125e-01,'done','Paris, France now: partly cloudy, 12°C, feels like 9°C, humidity 71%, wind 16 km/h, air quality good (US AQI 42).
Today: light rain, 7 to 14°C, 80% chance of precipitation, UV index 3 (moderate).','[]','[]');
INSERT INTO runs VALUES ('996ea5a849','3314df1602','where do I live?','keyboard','en',1,'commands',648,1.79888462351111292842e+09,3.90639853477478027343e+00,'done','You told me: I moved to York','[]','[]');
INSERT INTO runs VALUES ('b0a150ccbf','3314df1602','when is the boiler serviced?','keyboard','en',1,'commands',648,1.79888462741800498959e+09,4.76295948028564453125e-02,'done','The boiler is serviced every October.
Source: {papers}/boiler.md # Boiler','[]','[]');
INSERT INTO runs VALUES ('8c839f5cb8','3314df1602','reminder_add(text="renew the passport", at="2099-06-01T09:00")','keyboard','en',1,'commands',648,1.79888462746609568594e+09,4.45842742919921875e-03,'done','Reminder at 09:00 on Monday 1 June 2099: renew the passport. Nothing is running that would ring it: start ''assistant'' or ''assistant listen''.','[]','[]');
INSERT INTO runs VALUES ('4332208121','3314df1602','add bread to the shopping list','keyboard','en',1,'commands',648,1.79888462747100758552e+09,4.8809051513671875e-03,'done','Added bread to the shopping list.','[]','[]');
INSERT INTO runs VALUES ('f90755bd60','3314df1602','forget(query="B17")','keyboard','en',1,'commands',648,1.79888462747631144517e+09,3.3037662506103515625e-03,'approval','','[]','[]');
INSERT INTO steps VALUES ('9215d2ec55','3314df1602','','',0,'timer_start','{"seconds": 1, "name": "egg"}','success',0,'Egg timer set for 1 second. Nothing is running that would ring it: start ''assistant'' or ''assistant listen''.','null','[]',0,1.79888462186297678948e+09,8.39271350000672100577e-02);
INSERT INTO steps VALUES ('e27953d9e6','2792db5400','','',0,'remember','{"text": "I live in Leeds"}','success',0,'Remembered: "I live in Leeds"','null','[]',0,1.79888462312940669062e+09,3.10492199992040696088e-03);
INSERT INTO steps VALUES ('6caff2b33a','cd37264547','','',0,'remember','{"text": "I moved to York"}','success',0,'Remembered: "I moved to York". That replaces "I live in Leeds"; say "undo" to restore it.','null','[]',0,1.79888462313543963429e+09,2.71915899998020904604e-03);
INSERT INTO steps VALUES ('14f7355223','0bf1b5e94c','','',0,'remember','{"text": "the dentist is tomorrow at 3pm"}','success',0,'Remembered: "the dentist is tomorrow at 3pm"','null','[]',0,1.7988846231435251236e+09,4.40390800008572114165e-03);
INSERT INTO steps VALUES ('0327e05473','cef9556c75','','',0,'remember','{"text": "我的车位是B17"}','success',0,'记住了：“我的车位是B17”','null','[]',0,1.7988846232441594601e+09,2.57530900012170604895e-03);
INSERT INTO steps VALUES ('ec45cd22fb','2b5d815a84','','',0,'remember','{"text": "the vault word is heron"}','success',0,'Remembered: "the vault word is heron"','null','[]',0,1.79888462324957227713e+09,2.03461500018420338165e-03);
INSERT INTO steps VALUES ('c95054e10c','6d4ae37ef4','','',0,'undo','{}','success',0,'Undid this: remembering "the vault word is heron"','null','[]',0,1.79888462326233553893e+09,1.97035500013953424058e-03);
INSERT INTO steps VALUES ('ced67c94e0','08c42cfb20','','',0,'note_add','{"text": "the meter reads 4821"}','success',0,'Noted: the meter reads 4821','null','[]',0,1.79888462326858043676e+09,2.00800599986905581317e-03);
INSERT INTO steps VALUES ('075755ac1f','63d62d4a4e','','',0,'note_add','{"text": "ask Dana about the raise"}','success',0,'Noted: ask Dana about the raise','null','[]',0,1.79888462327345085146e+09,1.64032500015309778973e-03);
INSERT INTO steps VALUES ('1301f82343','ea309e499e','','',0,'note_remove','{"query": "Dana"}','success',0,'Deleted the note: ask Dana about the raise','null','[]',0,1.79888462328057885169e+09,2.27745000006507325451e-03);
INSERT INTO steps VALUES ('8dcbfea4b7','335dc469b4','','',0,'list_add','{"items": ["milk", "eggs"], "list": "shopping"}','success',0,'Added milk and eggs to the shopping list.','null','[]',0,1.79888462328953504564e+09,3.30327400001806381624e-03);
INSERT INTO steps VALUES ('434b3a6250','9af3862b1f','','',0,'timer_start','{"seconds": 600, "name": "pasta"}','success',0,'Pasta timer set for 10 minutes. Nothing is running that would ring it: start ''assistant'' or ''assistant listen''.','null','[]',0,1798884623.29682,1.81407099989883136004e-03);
INSERT INTO steps VALUES ('dc1b363cc2','600b6ec2d0','','',0,'timer_pause','{"name": "pasta"}','success',0,'Paused the pasta timer with 10 minutes left.','null','[]',0,1.79888462330233073237e+09,2.01038999989577860105e-03);
INSERT INTO steps VALUES ('cc336f8731','197e69e37c','','',0,'timer_start','{"seconds": 3600, "name": "tea"}','success',0,'Tea timer set for 1 hour. Nothing is running that would ring it: start ''assistant'' or ''assistant listen''.','null','[]',0,1.79888462330698418621e+09,1.75592300001881085336e-03);
INSERT INTO steps VALUES ('78c2677eca','9621aa315c','','',0,'reminder_add','{"text": "alarm", "at": "2027-01-03T07:00:00", "repeat": "FREQ=DAILY"}','success',0,'Alarm at 07:00 tomorrow (every day). Nothing is running that would ring it: start ''assistant'' or ''assistant listen''.','null','[]',0,1.79888462331669259077e+09,0.00340889199992489);
INSERT INTO steps VALUES ('a6b9449cfb','b1755d4985','','',0,'weather','{"cities": ["Paris"]}','success',0,'Paris, France now: partly cloudy, 12°C, feels like 9°C, humidity 71%, wind 16 km/h, air quality good (US AQI 42).
Today: light rain, 7 to 14°C, 80% chance of precipitation, UV index 3 (moderate).','null','[]',0,1.79888462350970220566e+09,1.87136425999824496102e-01);
INSERT INTO steps VALUES ('6093a36cdf','996ea5a849','','',0,'recall','{"query": "where do I live?"}','success',0,'You told me: I moved to York','[{"text": "I moved to York", "saved": "2027-01-02"}]','[]',0,1.79888462741718339922e+09,4.84510001115268096327e-05);
INSERT INTO steps VALUES ('3be6e984ac','b0a150ccbf','','',0,'docs_search','{"query": "when is the boiler serviced?"}','success',0,'The boiler is serviced every October.
Source: {papers}/boiler.md # Boiler','[{"source": "{papers}/boiler.md # Boiler", "passage": 1, "extract": "The boiler is serviced every October."}]','["{papers}/boiler.md # Boiler"]',0,1.79888462746531367303e+09,5.25680000009742798283e-05);
INSERT INTO steps VALUES ('f77d56a467','8c839f5cb8','','',0,'reminder_add','{"text": "renew the passport", "at": "2099-06-01T09:00"}','success',0,'Reminder at 09:00 on Monday 1 June 2099: renew the passport. Nothing is running that would ring it: start ''assistant'' or ''assistant listen''.','null','[]',0,1.79888462747022128103e+09,2.7814850000140722841e-03);
INSERT INTO steps VALUES ('83e7a5deff','4332208121','','',0,'list_add','{"items": ["bread"], "list": "shopping"}','success',0,'Added bread to the shopping list.','null','[]',0,1.79888462747547626498e+09,1.87613799994323926512e-03);
INSERT INTO steps VALUES ('af0aecb07d','f90755bd60','','',0,'forget','{"query": "B17", "memories": ["我的车位是B17"]}','waiting',0,'forget always asks first.','null','[]',0,1.79888462747925472256e+09,1.52217400000154157169e-03);
INSERT INTO journal VALUES (1,1,'Egg timer set for 1 second.','timers',1,NULL);
INSERT INTO journal VALUES (2,2,'remembering "I live in Leeds"','memories',3,NULL);
INSERT INTO journal VALUES (3,3,'remembering "I moved to York"','memories',4,NULL);
INSERT INTO journal VALUES (4,3,'remembering "I moved to York"','memories',3,'{"id": 3, "text": "I live in Leeds", "terms": "i live in leeds", "topic": "i live", "speaker": "", "prior": 0.0, "created_at": 1798884623.1278841, "superseded_by": null}');
INSERT INTO journal VALUES (5,4,'remembering "the dentist is tomorrow at 3pm"','memories',5,NULL);
INSERT INTO journal VALUES (6,5,'记住“我的车位是B17”','memories',6,NULL);
INSERT INTO journal VALUES (7,6,'Noted: the meter reads 4821','notes',1,NULL);
INSERT INTO journal VALUES (8,7,'Noted: ask Dana about the raise','notes',2,NULL);
INSERT INTO journal VALUES (9,8,'Deleted the note: ask Dana about the raise','notes',2,'{"id": 2, "text": "ask Dana about the raise", "terms": "ask dana about the raise", "created_at": 1798884623.272387}');
INSERT INTO journal VALUES (10,9,'Added milk and eggs to the shopping list.','lists',1,NULL);
INSERT INTO journal VALUES (11,9,'Added milk and eggs to the shopping list.','list_items',1,NULL);
INSERT INTO journal VALUES (12,9,'Added milk and eggs to the shopping list.','list_items',2,NULL);
INSERT INTO journal VALUES (13,10,'Pasta timer set for 10 minutes.','timers',2,NULL);
INSERT INTO journal VALUES (14,11,'Paused the pasta timer with 10 minutes left.','timers',2,'{"id": 2, "name": "pasta", "seconds": 600.0, "due_at": 1798885223.29565, "paused_seconds": null, "language": "en"}');
INSERT INTO journal VALUES (15,12,'Tea timer set for 1 hour.','timers',3,NULL);
INSERT INTO journal VALUES (16,13,'Alarm at 07:00 tomorrow (every day).','reminders',1,NULL);
INSERT INTO journal VALUES (17,14,'Reminder at 09:00 on Monday 1 June 2099: renew the passport.','reminders',2,NULL);
INSERT INTO journal VALUES (18,15,'Added bread to the shopping list.','list_items',3,NULL);
INSERT INTO timers VALUES (2,'pasta',600.0,NULL,5.99994745969772338848e+02,'en');
INSERT INTO timers VALUES (3,'tea',3600.0,1798888223.30588,NULL,'en');
INSERT INTO reminders VALUES (1,'alarm',1798959600.0,'FREQ=DAILY','2027-01-03T07:00:00','en');
INSERT INTO reminders VALUES (2,'renew the passport',4083984000.0,'','2099-06-01T09:00:00','en');
INSERT INTO lists VALUES (1,'shopping',1.79888462747417593001e+09);
INSERT INTO list_items VALUES (1,1,'milk');
INSERT INTO list_items VALUES (2,1,'eggs');
INSERT INTO list_items VALUES (3,1,'bread');
INSERT INTO notes VALUES (1,'the meter reads 4821','the meter reads 4821',1.79888462326718211172e+09);
INSERT INTO forecasts VALUES ('en paris',1.79888462350679898264e+09,'{"place": {"name": "Paris", "country": "France", "latitude": 12.0, "longitude": 2.3}, "fetched_at": 1798884623.506799, "today": "2027-01-02", "now": {"code": 2, "temperature": 12.0, "feels_like": 9.0, "humidity": 71, "wind": 16.1, "aqi": 42, "pm2_5": 9.1}, "days": {"2027-01-02": {"code": 61, "low": 7.0, "high": 14.0, "rain_chance": 80, "rain": 2.5, "wind": 32.2, "uv": 3.2, "humidity": 64.0, "aqi": 120, "pm2_5": 44.0}, "2027-01-03": {"code": 61, "low": 7.0, "high": 14.0, "rain_chance": 80, "rain": 2.5, "wind": 32.2, "uv": 3.2, "humidity": 64.0, "aqi": 120, "pm2_5": 44.0}, "2027-01-04": {"code": 61, "low": 7.0, "high": 14.0, "rain_chance": 80, "rain": 2.5, "wind": 32.2, "uv": 3.2, "humidity": 64.0, "aqi": 120, "pm2_5": 44.0}, "2027-01-05": {"code": 61, "low": 7.0, "high": 14.0, "rain_chance": 80, "rain": 2.5, "wind": 32.2, "uv": 3.2, "humidity": 64.0, "aqi": 120, "pm2_5": 44.0}, "2027-01-06": {"code": 61, "low": 7.0, "high": 14.0, "rain_chance": 80, "rain": 2.5, "wind": 32.2, "uv": 3.2, "humidity": 64.0, "aqi": 120, "pm2_5": 44.0}, "2027-01-07": {"code": 61, "low": 7.0, "high": 14.0, "rain_chance": 80, "rain": 2.5, "wind": 32.2, "uv": 3.2, "humidity": 64.0}, "2027-01-08": {"code": 61, "low": 7.0, "high": 14.0, "rain_chance": 80, "rain": 2.5, "wind": 32.2, "uv": 3.2, "humidity": 64.0}, "2027-01-09": {"code": 61, "low": 7.0, "high": 14.0, "rain_chance": 80, "rain": 2.5, "wind": 32.2, "uv": 3.2, "humidity": 64.0}, "2027-01-10": {"code": 61, "low": 7.0, "high": 14.0, "rain_chance": 80, "rain": 2.5, "wind": 32.2, "uv": 3.2, "humidity": 64.0}, "2027-01-11": {"code": 61, "low": 7.0, "high": 14.0, "rain_chance": 80, "rain": 2.5, "wind": 32.2, "uv": 3.2, "humidity": 64.0}, "2027-01-12": {"code": 61, "low": 7.0, "high": 14.0, "rain_chance": 80, "rain": 2.5, "wind": 32.2, "uv": 3.2, "humidity": 64.0}, "2027-01-13": {"code": 61, "low": 7.0, "high": 14.0, "rain_chance": 80, "rain": 2.5, "wind": 32.2, "uv": 3.2, "humidity": 64.0}, "2027-01-14": {"code": 61, "low": 7.0, "high": 14.0, "rain_chance": 80, "rain": 2.5, "wind": 32.2, "uv": 3.2, "humidity": 64.0}, "2027-01-15": {"code": 61, "low": 7.0, "high": 14.0, "rain_chance": 80, "rain": 2.5, "wind": 32.2, "uv": 3.2, "humidity": 64.0}, "2027-01-16": {"code": 61, "low": 7.0, "high": 14.0, "rain_chance": 80, "rain": 2.5, "wind": 32.2, "uv": 3.2, "humidity": 64.0}, "2027-01-17": {"code": 61, "low": 7.0, "high": 14.0, "rain_chance": 80, "rain": 2.5, "wind": 32.2, "uv": 3.2, "humidity": 64.0}}}');
INSERT INTO index_revisions VALUES ('memories',2);
INSERT INTO index_revisions VALUES ('passages',0);
INSERT INTO memories VALUES (1,'Priya: Hi! I adopted a cat.','priya hi i adopted a cat 31 may 2026','','Priya',-1.8106675614207237146e+00,1780182000.0,NULL);
INSERT INTO memories VALUES (2,'Owen: What is her name?','owen what is her name 31 may 2026','','Owen',-2.8106675614207237146e+00,1780182000.0,NULL);
INSERT INTO memories VALUES (3,'I live in Leeds','i live in leeds','i live','',0.0,1.79888462312788414954e+09,4);
INSERT INTO memories VALUES (4,'I moved to York','i moved to york','i live','',0.0,1.7988846231334943771e+09,NULL);
INSERT INTO memories VALUES (5,'the dentist is tomorrow at 3pm','the dentist is tomorrow at 3pm','dentist is','',0.0,1.79888462314217805861e+09,NULL);
INSERT INTO memories VALUES (6,'我的车位是B17','我 的 车 位 是 我的 的车 车位 位是 b17','车位 is','',0.0,1.79888462324268865585e+09,NULL);
INSERT INTO memories_vectors VALUES (1,1,X'180D0A30E8FB3502ED0E1AEB021801FB13CAE50AE3F5F6F0E8DECD05FAFCF3F41304EDFFF1F9E8F70DE9FA0717FE13FDFD0AD7F9FC01F4201FFE1309EF1ED418F6E1FFDE11F018100B150EF01F0B06F5FD10FC04EC1009FCE2FF02FD1D0B09DD0DF0C81C0610100CF0EEEBF8FDF8FFEA17FC0007F70334E7EAEF1AFAFCF025080D080D090108FD09FFECF7F006FAFC2ADDFB20FB0F1E01E6FFF106E500240907F603D6EA15FE010A121B1FE80EF8FEF0ECFA16051207D21DF911FA1715F42B1300F8F005231F03FBE4D107EA0AECFF0B0E11F81C03F404F106FAFC1812F90DEB34E70FFCD8FBE913F9E0DD1C28F5FE24F2E40001EF03FA2617192B0FF807F5EEE6071C01F5F305F8E9E6E414070A12FEFC0D13D8FFEB000211040F15E01007FD02DE16F4E9D72E0AE4FB020327FFE7F4F9FA0DF90EFAF704FBE3101501EBFCE80704D814040CE5FEFBFDF401011813F709F4F50C04040EEBF7E2EAF111FDF514D0030E082CF115D42FF80204B50BFDE618FBEE01FBE7F103091326163510EE07');
INSERT INTO memories_vectors VALUES (2,2,X'13D51212F91D2FFA1806FFE1EDF2DB1F070DFA1DFE08FFF324D902F8FCF132E40E24FA25EFFC030B01DCE0EDF410FBFFE909EFFFD9D51CF10B150001FA14E400E7EDEDF307F10D10FF13FC270F1E1811EFEB060C131A02FFF5ECE0F6170F2B0100F1F32C0426F422040D26DFF7F220E4CDE30FF7E900EAFA04040D13FE020A15E0F41E2616210D0DFDFED7F401E7D213FCF904291425F80206E905D71E19F8F2E5F3F4FCEBE3F03410EEFB03CF1AEFFD0B0113F006F9F3FAFCEB39FB09E12EFC09E412F8110DDE15F00C060DFCF4F413F925080DF2F2E2F5F22226FDEDEAE7E906E1EEF5F1DFF915FFEB0BF301DD2008F0F90A10EA0518EE053B0CF30F04E702FB040017FDE1110E15FDF20F1603141D01FA2306F601FD01E9DB0706EDF3E10CDE13E1FAD9FD0019FAFEFA1B0D1806EFE104FF05FEF01C0E00ED0FFA1808F4E3C90FF6F71C0AF7FF140DEC03EEE32408F8130AF60BF2F3EF08F50DF6ED0F0316EA11EB0E1D0A020DF5E0FAF10A2308F0F7F413F60418000610F6E800F203080F');
INSERT INTO memories_vectors VALUES (3,4,X'30F31CFAEFF704EECCF701F2F411F211E4F8FC18F6F4E409261FFB18EFE6FAEBF4092416200B3E050A051C22FA0B0902160915F80E131309132C12250108E202F1E6E703EDED29F4E80216F10106F91B1506F80BFAF9EF27FFFB26EA041407F21EFEF51613EB0B2203C6040CF605F50CE80C0EE3ED1FFAE6F814DAE9CFE1080FFD06FE2BFEEF0202FAFA02FBDB090417F5F5F015F513F6E0D7E1D3EFFF08091D000B330907DAFD09FE0A0AF13222F308ED25F901F1E1DA1209F90DF5FF03191AEFE4FAFA0013041709F9F7D507FA0ADF0507F90A53200CF404EDE1F1D7EDF7EAF4D827F0EF1413081004E7F1162AE90EFEE1E60F06F1E61DFD03F802F1F3F113070BFA1908EB0AEBF2E30115FF1F03ECE11E0214F2FA0802F4F1FCFED40C0404FDF207EDF406E6FCF403F0D62E19D5F20C11F20A02090FF6E8FA191DFFEBEFE1F900EA0F13FA05152900FC0F04F603080305FA1C030F0C0A0B0A11E3180907FCEAFAE00813F4F4D303EC1518EC13FF0C01FE0408FC03020EED0BEE1802E9DCED');
INSERT INTO memories_vectors VALUES (4,5,X'FC0DF7D9DEFED811090904E6EF2EEDF310090D021A091AE1052918ED111DFED625C1FD04FE092928010DED101AEB030E00F206DCE2FDEA07EF1C0C181813EC23F81FF7FFE70CF8EE23F30E0625E5F51401F1FCF2051D0728EDE812F1EE0501070213011AF3FBE6FB1D11E4F704100B070FFAF919150606EFFA0AEEBF0B11081801FEFDF80511F20101221EF3E9DCD6192606D6FEFFDDE81810000CD01503E1E504F5F511F2FA14FD23F10F0002F90D17230707E1F41FF4FBFAED1615F4EA17F8F3F1FBEDF7F1E80BF9E4F318171E041D2107FEFB2CF304071802EE00EE24FAE51D090207F810EE1FE8EDF10A3004FAFA0FE3DB0C07FEE8FF03130402F818EAFBEFFAF20A14FDE4FF25FC0D0AEBF1F5F4F7060C0E0120FD1CF8E4EC121C0008F119F6F907E8FC170EEFE218F4FF00EBECF2120511CDFB2B1D05FFF823F0EE0EE1010DEDEDEFC4E9F10304FE0FF5FCEBFDE8EBE9F2FB092A011FF0D82807090B0AF4F6DAD9FC07F9F608DAF92A07ED2013FC02E4F8ECF30E0913F5F319E4F2020D');
INSERT INTO memories_vectors VALUES (5,6,X'2003FFEBFCF8050BE7E110EB07EE0BF512FF00E4CE00F9F5FD0B0410EDF7DF012BF320E905ECECE1E612091B2F29190F12010E17F417020C0D19FD0C1AEDF6E2FCF904E5E51DF7F1E50C0C1615EF09FFE4F2FDFC1CF21019FF0603F312F2000825ED042D0AFCF3F9EB05FA0DF2F3FEF4FEFEEDF9D8F3100F0CD217140FB60312FDF3192211F8E210FE00FAE3E8F21D28E5FAD2F90FF905092E17020B040A02020DF60F04F805F1FD0C1DF7E51403040EF71CF9FAF3FCEA08FF1AE0FC23F810F1FA18FBFD13F30807051F03F9F3FCF1EBEA02120B16EF09D2F6050204DF110ADF09F111F8F2082DFDEA0001F7EE0A1305E7D0F00808EE0914FC1CD912141F04FCF934F4E319E0D8E3FDE3FE250EE01AFF050830F90238102C140309F91DEBE907FDF6F316DEEFD5FCFD03F9ED2B2904EAEDF2EF2410FFFDF60B0CE915CE09EDDCFFF1FC0C2200E4FE09F418F6FD00F2EBFDEBF7E30B0B101511F2EE1D3305F0160AE2EC06EB1F28D634F6F4080FEFFDEEF700F5F70B1CFAF3F6F5EC1309F5FAEF');
INSERT INTO folders VALUES ('{papers}');
INSERT INTO documents VALUES (1,'{papers}/boiler.md','48 1798884621249680879 1798884621249680879','');
INSERT INTO documents VALUES (2,'{papers}/old.doc','1 1798884621249813328 1798884621249813328','.doc files are not supported; save it as .docx');
INSERT INTO passages VALUES (1,1,'Boiler','boiler > Boiler','The boiler is serviced every October.','boiler boiler the boiler is serviced every october');
INSERT INTO passages_vectors VALUES (1,1,X'EE0EF4160309F6F106E30003EF02030E0B0505CBF8ECFAF512FBF0FD11F00BE4181927F909F4E4FDE8F3EE0D04EEFDEDEE0C05F2FB1412EA1D0E0B03F613D70607F1FF11F5F510FF01EADF2902EB0B18F2D5FEE803FB0811F7F3E9F0040E1AFE1310F4190EE7E2F6FA0EF82D19CAECF70ED5FBFC0101E423FB1612FF02DF12F701F926FF09E30B0B1913091DF7EE0A07FEFDF81216E9080A19EA130AE41F1D12F81CD9FBEE0FEC0EF7F70EF70DF3F9FE27EB0F140D132FEF39051BE508E7FCF2EA0DFDEF0F04FA0B0CDDF4EB030EEFFEFDF8071227F8F623FC16F0DE391B16EA0F0AE9120208EDECF312FFF3F72DF80C0FDFF71B0D04D4F50E030AF818F9D2130008F4F7071909F40AF1F21FD30FF8DBDF1405E3E8000818F714C70E2C0E42FEEEFCF70CEADBFB05FA0CF7E312160601D0F80304F9DD120A10D91120EDEF16EDE200EFEE22EC160015F6370809F8FF28E817060F14150409F30CEC080918E4FAE1F6ED172D0BE3F703EBED0B03EBD1FDEC12E406160E120DF2ED08FDF9EB21F2');
INSERT INTO rung VALUES (1,'egg',1.0,1.79888462306401705737e+09);
INSERT INTO timed_mute VALUES (1.79888822306401705746e+09);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('passages',1);
INSERT INTO sqlite_sequence VALUES ('passages_vectors',1);
INSERT INTO sqlite_sequence VALUES ('memories',7);
INSERT INTO sqlite_sequence VALUES ('timers',3);
INSERT INTO sqlite_sequence VALUES ('rung',1);
INSERT INTO sqlite_sequence VALUES ('notes',2);
INSERT INTO sqlite_sequence VALUES ('lists',1);
INSERT INTO sqlite_sequence VALUES ('list_items',3);
INSERT INTO sqlite_sequence VALUES ('reminders',2);
INSERT INTO sqlite_sequence VALUES ('memories_vectors',5);
COMMIT;
