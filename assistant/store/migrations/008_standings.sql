-- 0.1.0 took any talk after a question as addressed, so its runs keep the standing "unknown".
ALTER TABLE runs ADD COLUMN standing TEXT NOT NULL DEFAULT 'unknown';
ALTER TABLE runs ADD COLUMN process_started_at REAL NOT NULL DEFAULT 0;

-- What marked a step's data is now part of its state.
ALTER TABLE steps RENAME COLUMN status TO state;
UPDATE steps SET state = 'asked'
    WHERE state = 'skipped' AND (data LIKE '{"asks_for": %' OR data LIKE '{"choices": %');
UPDATE steps SET data = 'null', state = CASE data
        WHEN '{"nothing_found": true}' THEN iif(state = 'success', 'found_nothing', 'nothing_to_change')
        WHEN '{"outcome": "unknown"}' THEN iif(state = 'canceled', 'canceled_midway', 'failed_midway')
        WHEN '{"started": false}' THEN 'refused'
        ELSE 'unknown_tool'
    END
    WHERE data = '{"nothing_found": true}'
       OR (state != 'success' AND data IN
           ('{"outcome": "unknown"}', '{"started": false}', '{"started": false, "unknown_tool": true}'));
