-- Format 3: the event cache of incremental sources. Deleting its rows loses nothing: a run rebuilds them.

CREATE TABLE IF NOT EXISTS retag_cache (
  id          BIGINT NOT NULL PRIMARY KEY,
  job         VARCHAR(64) NOT NULL,
  signature   VARCHAR(64) NOT NULL,
  planned_run BIGINT NOT NULL,
  state       MEDIUMTEXT NOT NULL,
  KEY by_job (job)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS retag_segment (
  id         BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  cache_id   BIGINT NOT NULL,
  from_key   VARBINARY(24),
  to_key     VARBINARY(24),
  status     VARCHAR(16) NOT NULL,
  copy_state VARCHAR(1000) NOT NULL,
  KEY by_cache (cache_id, from_key)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS retag_block (
  cache_id   BIGINT NOT NULL,
  block      INT NOT NULL,
  segment_id BIGINT NOT NULL,
  fragment   INT NOT NULL,
  checksum   BIGINT NOT NULL,
  data       MEDIUMBLOB NOT NULL,
  PRIMARY KEY (cache_id, block, segment_id, fragment),
  KEY by_segment (cache_id, segment_id, checksum)
) ENGINE=InnoDB ROW_FORMAT=DYNAMIC;

INSERT IGNORE INTO retag_format (version) VALUES (3);
