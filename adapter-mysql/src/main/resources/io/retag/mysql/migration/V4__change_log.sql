-- Format 4: the change log. A shard's rows, in the order of id, concatenate to its entries.

CREATE TABLE IF NOT EXISTS retag_change (
  id     BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  run_id BIGINT NOT NULL,
  shard  INT NOT NULL,
  data   BLOB NOT NULL,
  KEY by_shard (run_id, shard)
) ENGINE=InnoDB ROW_FORMAT=DYNAMIC;

INSERT IGNORE INTO retag_format (version) VALUES (4);
