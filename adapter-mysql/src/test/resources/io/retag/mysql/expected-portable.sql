-- expected.sql for servers without window functions or JSON casts. An absent tag is JSON null.
SELECT u.user_id, JSON_OBJECT(
  'value_tier', CASE WHEN o.spend_365d >= 2000 THEN 'vip' WHEN o.spend_365d >= 500 THEN 'high'
                     WHEN o.spend_365d > 0 THEN 'low' ELSE 'none' END,
  'frequency',  CASE WHEN o.orders_90d >= 3 THEN 'frequent' WHEN o.orders_ever >= 2 THEN 'repeat'
                     WHEN o.orders_ever = 1 THEN 'once' ELSE 'never' END,
  'activity',   CASE WHEN l.active_days_30d >= 10 THEN 'high' WHEN l.active_days_30d > 0 THEN 'low'
                     ELSE 'none' END,
  'lifecycle',  CASE WHEN l.days_since IS NULL THEN 'silent' WHEN l.days_since <= 7 THEN 'active'
                     WHEN l.days_since <= 30 THEN 'cooling' WHEN l.days_since <= 90 THEN 'dormant'
                     ELSE 'lost' END,
  'care',       CASE WHEN t.complaints > 0 THEN 'complaint' WHEN t.tickets > 0 THEN 'contacted' END,
  'churn_risk', JSON_EXTRACT(ELT(1 + (o.days_since > 90 AND COALESCE(o.spend_365d, 0) >= 500), 'false', 'true'), '$'),
  'category',   (SELECT category FROM orders
                 WHERE user_id = u.user_id AND status IN (1, 2)
                   AND created_at >= @as_of - INTERVAL 365 DAY AND created_at < @as_of
                 GROUP BY category ORDER BY COUNT(*) DESC, category LIMIT 1),
  'device',     (SELECT device FROM login_log
                 WHERE user_id = u.user_id AND login_at >= @as_of - INTERVAL 90 DAY AND login_at < @as_of
                 GROUP BY device ORDER BY COUNT(*) DESC, device LIMIT 1)) AS tags
FROM user_tag u
LEFT JOIN (
  SELECT user_id, COUNT(*) AS orders_ever,
         SUM(created_at >= @as_of - INTERVAL 90 DAY) AS orders_90d,
         SUM(IF(created_at >= @as_of - INTERVAL 365 DAY, amount, 0)) AS spend_365d,
         DATEDIFF(@as_of, MAX(created_at)) AS days_since
  FROM orders WHERE status IN (1, 2) AND created_at < @as_of GROUP BY user_id) o USING (user_id)
LEFT JOIN (
  SELECT user_id, DATEDIFF(@as_of, MAX(login_at)) AS days_since,
         COUNT(DISTINCT IF(login_at >= @as_of - INTERVAL 30 DAY, DATE(login_at), NULL)) AS active_days_30d
  FROM login_log WHERE login_at < @as_of GROUP BY user_id) l USING (user_id)
LEFT JOIN (
  SELECT user_id, COUNT(*) AS tickets, SUM(kind = 3) AS complaints
  FROM service_ticket WHERE created_at >= @as_of - INTERVAL 90 DAY AND created_at < @as_of
  GROUP BY user_id) t USING (user_id)
