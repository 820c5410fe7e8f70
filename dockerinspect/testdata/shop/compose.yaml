services:
  web:
    image: nginx
    depends_on: [db]
  db:
    image: postgres:16
