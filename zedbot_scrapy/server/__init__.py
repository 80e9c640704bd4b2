"""The web server: one app with the API, the accounts and the studio's pages."""
