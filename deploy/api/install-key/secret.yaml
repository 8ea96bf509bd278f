# The API fills this with the key of its install URLs. It may not create Secrets, since a new one could ask for any
# account's token.
apiVersion: v1
kind: Secret
metadata:
  name: lieutenant-shim-install-key
type: Opaque
