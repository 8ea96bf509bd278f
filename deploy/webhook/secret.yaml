# The webhook fills this with its certificate and the key in its path. It may not create Secrets, since a new one
# could ask for any account's token.
apiVersion: v1
kind: Secret
metadata:
  name: lieutenant-shim-webhook
type: Opaque
