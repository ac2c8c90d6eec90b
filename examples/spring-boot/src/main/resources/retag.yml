job: user_tags
time_zone: Asia/Shanghai
databases:
  main:
    url: ${spring.datasource.url}
    user: ${spring.datasource.username}
    password: ${spring.datasource.password:}
target: {table: user_tag, key: user_id, column: tag_json}

sources:
  orders: {table: orders, key: user_id, time: created_at, where: "status in (1, 2)"}
features:
  spend_365d: {from: orders, value: sum(amount), days: 365}
tags:
  buyer: spend_365d > 0
