package io.retag.mysql.cache;

import com.google.gson.Gson;
import io.retag.domain.cache.CachedTable;
import io.retag.domain.cache.Segment;
import io.retag.domain.key.KeyRange;
import io.retag.domain.key.UserKey;
import java.util.List;
import org.apache.ibatis.annotations.Delete;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;
import org.jspecify.annotations.Nullable;

interface CacheMapper {
  Gson GSON = new Gson();
  String SELECT_SEGMENTS =
      "SELECT id, from_key, to_key, status, copy_state FROM retag_segment WHERE cache_id = #{cacheId}";

  /** A cache whose job is empty awaits deletion. */
  record CacheRow(long id, String signature, long plannedRun, String state) {
    CachedTable toCachedTable() {
      return GSON.fromJson(state, CachedTable.class);
    }
  }

  record SegmentRow(
      long id,
      @Nullable UserKey from,
      @Nullable UserKey to,
      Segment.Status status,
      String copyState) {
    Segment toSegment() {
      return new Segment(
          id, new KeyRange(from, to), status, GSON.fromJson(copyState, Segment.CopyState.class));
    }
  }

  record FragmentCount(long segmentId, int fragmentCount, boolean hasRetiredBlock) {}

  record FragmentChecksum(int blockId, long checksum) {}

  @Select("SELECT id, signature, planned_run, state FROM retag_cache WHERE job = #{job}")
  List<CacheRow> selectCaches(String job);

  @Select("SELECT id, signature, planned_run, state FROM retag_cache WHERE id = #{id}")
  @Nullable CacheRow selectCache(long id);

  @Insert(
      "INSERT INTO retag_cache (id, job, signature, planned_run, state) VALUES (#{row.id}, #{job}, #{row.signature}, #{row.plannedRun}, #{row.state})")
  void insertCache(String job, CacheRow row);

  @Update(
      "UPDATE retag_cache SET planned_run = #{row.plannedRun}, state = #{row.state} WHERE id = #{row.id} AND job = #{job}")
  boolean updateCache(String job, CacheRow row);

  @Update("UPDATE retag_cache SET job = '' WHERE job = #{job} AND planned_run < #{run}")
  void detachUnused(String job, long run);

  @Update("UPDATE retag_cache SET job = '' WHERE id = #{id}")
  void detachCache(long id);

  @Delete("DELETE FROM retag_cache WHERE id = #{id}")
  void deleteCache(long id);

  @Select(SELECT_SEGMENTS)
  List<SegmentRow> selectSegments(long cacheId);

  @Select(SELECT_SEGMENTS + " AND from_key <=> #{from}")
  @Nullable SegmentRow selectSegment(long cacheId, @Nullable UserKey from);

  @Insert(
      "INSERT INTO retag_segment (cache_id, from_key, to_key, status, copy_state) VALUES (#{cacheId}, #{row.from}, #{row.to}, #{row.status}, #{row.copyState})")
  void insertSegment(long cacheId, SegmentRow row);

  @Select("SELECT LAST_INSERT_ID()")
  long selectInsertedId();

  @Update(
      "UPDATE retag_segment SET to_key = #{to}, status = #{status}, copy_state = #{copyState} WHERE id = #{id}")
  void updateSegment(SegmentRow row);

  @Update("UPDATE retag_segment SET status = #{status} WHERE id = #{id}")
  void updateStatus(long id, Segment.Status status);

  @Delete("DELETE FROM retag_segment WHERE id = #{id}")
  void deleteSegment(long id);

  @Delete("DELETE FROM retag_segment WHERE cache_id = #{cacheId}")
  void deleteSegments(long cacheId);

  @Select(
      "SELECT segment_id, COUNT(*) AS fragment_count, MAX(block IN (${retiredIds})) AS retired FROM retag_block FORCE INDEX (by_segment) WHERE cache_id = #{cacheId} GROUP BY segment_id")
  List<FragmentCount> countFragments(long cacheId, String retiredIds);

  @Select(
      "SELECT block, checksum FROM retag_block FORCE INDEX (by_segment) WHERE cache_id = #{cacheId} AND segment_id = #{segmentId} ORDER BY block, fragment")
  List<FragmentChecksum> selectChecksums(long cacheId, long segmentId);

  @Delete(
      "DELETE FROM retag_block WHERE cache_id = #{cacheId} AND segment_id = #{segmentId} AND block IN (${blockIds})")
  void deleteBlocks(long cacheId, long segmentId, String blockIds);

  @Delete(
      "DELETE FROM retag_block WHERE cache_id = #{cacheId} ORDER BY block, segment_id, fragment LIMIT #{limit}")
  int deleteFirstFragments(long cacheId, int limit);
}
