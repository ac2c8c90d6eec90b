{{=<% %>=}}
# A starter configuration, inferred from the schema. docs/configuration.md explains every key.
# After each edit, `retag check` validates it and `retag preview` shows what it would change.
# To enable a candidate, remove the "# " at the start of its lines.
job: "<%job%>"
# A day begins at midnight in this zone, and DATETIME columns are read in it.
time_zone: "<%zone%>"

databases:
  main:
    url: "<%url%>"
    user: "<%user%>"
    password: "${RETAG_DB_PASSWORD:}"

<%#config%>
<%#target.acceptsUsers%>
# The users to tag. Each gets a target row if it has none.
<%/target.acceptsUsers%>
<%^target.acceptsUsers%>
# Only the target's rows are tagged. A population needs `insert` for the target's required columns.
<%/target.acceptsUsers%>
<%^target.acceptsUsers%># <%/target.acceptsUsers%>population: {table: "<%population.table%>", key: "<%population.key%>"}
<%#otherPopulations%>
<%#-first%>
# Other candidates, to use instead:
<%/-first%>
# population: {table: "<%table%>", key: "<%key%>"}
<%/otherPopulations%>

# The JSON column that stores the tags. Other keys in it are preserved.
<%#target.createTable%>
# Its table does not exist yet. Create it:
# <%target.createTable%>
<%/target.createTable%>
<%^targets%>
target: {table: "<%target.table%>", key: "<%target.key%>", column: "<%target.column%>"}
<%/targets%>
<%#targets%>
<%#-first%>
target:
  - {table: "<%target.table%>", key: "<%target.key%>", column: "<%target.column%>"}
<%/-first%>

<%#isColumns%>
  # Candidate: a column per value. retag overwrites these columns, so review each feature's window.
<%/isColumns%>
<%^isColumns%>
  # Candidate: <%#isRows%>a row per user and id<%/isRows%><%^isRows%>a list of ids<%/isRows%>. Replace the id with one that the application defines and only retag sets.
<%/isColumns%>
<%#candidate%>
<%#createIndex%>
  # It needs an index: <%createIndex%>
<%/createIndex%>
<%#hasInsert%>
  # Replace the placeholders in `insert`: rows with other values are not the target's.
<%/hasInsert%>
#   - table: "<%table%>"
#     key: "<%key%>"
<%#storage%>
<%#isColumns%>
#     columns: {<%#columns%><%^-first%>, <%/-first%>"<%column%>": "<%#sum%>total_<%source%>_365d<%/sum%><%^sum%>count_<%source%>_90d<%/sum%>"<%/columns%>}
<%/isColumns%>
<%^isColumns%>
#     <%#isRows%>rows<%/isRows%><%^isRows%>list<%/isRows%>: {column: "<%column%>", <%^isRows%><%#json%>format: json, <%/json%><%/isRows%>ids: {<%#id%><%#quoted%>"<%value%>"<%/quoted%><%^quoted%><%value%><%/quoted%><%/id%>: "<%condition%>"}}
<%/isColumns%>
<%/storage%>
<%#hasInsert%>
#     insert: {<%#insert%><%^-first%>, <%/-first%>"<%column%>": <%#quoted%>"<%value%>"<%/quoted%><%^quoted%><%value%><%/quoted%><%/insert%>}
<%/hasInsert%>
<%/candidate%>
<%/targets%>

# Tables of events. Every row counts: to exclude unpaid or deleted ones, add a condition such as where: "status = 1".
sources:
<%#sourceBlocks%>
<%#heading%>

  # <%heading%>
<%/heading%>
<%#joins%>
<%#createIndex%>
  # It needs an index: <%createIndex%>
<%/createIndex%>
<%/joins%>
<%#events%>
<%prefix%>  "<%sourceName%>":
<%prefix%>    table: <%#isSharded%>[<%/isSharded%><%#tables%><%^-first%>, <%/-first%>"<%this%>"<%/tables%><%#isSharded%>]<%/isSharded%>
<%#joins%>
<%prefix%>    as: o
<%prefix%>    join: "<%join%>"
<%/joins%>
<%prefix%>    key: "<%key%>"
<%prefix%>    time: "<%time.column%>"
<%#time.unit%>
<%prefix%>    time_unit: <%time.unit%><%#time.assumed%>  # Assumed: the table has no rows to sample.<%/time.assumed%>
<%/time.unit%>
<%#time.format%>
<%prefix%>    time_format: "<%time.format%>"
<%/time.format%>
<%#time.utc%>
<%prefix%>    stored_in: UTC
<%/time.utc%>
<%^guard%>
<%prefix%>    guard: false
<%/guard%>
<%#suggestsIncremental%>
    # incremental: {lookback_days: 30}  # If rows do not change after 30 days, runs need not read them again.
<%/suggestsIncremental%>
<%/events%>
<%/sourceBlocks%>
<%^sources%>
  # For example, orders: {table: orders, key: user_id, time: created_at}
<%/sources%>
<%#unusableTables%>
<%#-first%>

  # Omitted, because they have no readable key of these users, or no usable time:
<%/-first%>
  # "<%this%>"
<%/unusableTables%>

# One value per user, from one source: count(*), sum(x), most_frequent(x), active_days() and more.
features:
<%#sources%>
  "days_since_<%name%>": {from: "<%name%>", value: days_since_last()}
  "count_<%name%>_90d": {from: "<%name%>", value: count(*), days: 90}
<%#amount%>
  "total_<%name%>_365d": {from: "<%name%>", value: "sum(<%amount%>)", days: 365}
<%/amount%>
<%/sources%>
<%#itemJoins%>
#   "favorite_<%name%>": {from: "<%name%>", value: "most_frequent(<%product%>)", days: 365}
<%/itemJoins%>
<%^sources%>
  # For example, orders_90d: {from: orders, value: count(*), days: 90}
<%/sources%>

# SQL expressions over the features. NULL omits the key.
tags:
<%#sources%>
  "<%name%>_recency": |
    case when days_since_<%name%> <= 30 then 'recent'
         when days_since_<%name%> > 30 then 'lapsed' end
  "<%name%>_frequent": "count_<%name%>_90d >= 3"
<%#amount%>
  "<%name%>_high_value": "total_<%name%>_365d >= 1000"
<%/amount%>
<%/sources%>
<%#itemJoins%>
#   "favorite_<%name%>": "favorite_<%name%>"
<%/itemJoins%>
<%^sources%>
  # For example, frequent: orders_90d >= 3
  example: "true"
<%/sources%>
<%/config%>
