apiVersion: v2
name: lieutenant-shim
description: The API, the controller and the webhook of lieutenant-shim. Install the chart lieutenant-shim-crds first.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.30.0-0"
