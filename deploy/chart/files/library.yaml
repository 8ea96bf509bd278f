# Generated from templates by `./dev generate`. Do not edit.
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A distribution with its cloud, Azure Kubernetes Service. It asks for the
        region.
      lieutenant-shim.dev/extends: azure
      lieutenant-shim.dev/for: cluster
      lieutenant-shim.dev/group: distribution
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.distribution: {title: Distribution, enum: [aks]}
    name: aks
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        distribution: aks
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A cloud, Amazon Web Services. It asks for the region.
      lieutenant-shim.dev/for: cluster
      lieutenant-shim.dev/group: cloud
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.cloud: {title: Cloud, enum: [aws]}
          facts.region:
            title: Region
            required: true
            pattern: '[a-z]+(-[a-z]+)+-[0-9]+'
            description: The region on Amazon Web Services, such as eu-central-1.
    name: aws
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        cloud: aws
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A cloud, Microsoft Azure. It asks for the region.
      lieutenant-shim.dev/for: cluster
      lieutenant-shim.dev/group: cloud
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.cloud: {title: Cloud, enum: [azure]}
          facts.region:
            title: Region
            required: true
            pattern: '[a-z]+[0-9]*'
            description: The region on Microsoft Azure, such as switzerlandnorth.
    name: azure
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        cloud: azure
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A service level that promises no availability.
      lieutenant-shim.dev/group: service-level
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.service_level:
            title: Service level
            enum: [best-effort, guaranteed-availability]
            description: The service level that was agreed.
    name: best-effort
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        service_level: best-effort
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A release channel, for new component versions first.
      lieutenant-shim.dev/group: channel
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.release_channel:
            title: Release channel
            enum: [stable, fast]
            description: Which versions of the Commodore components it gets.
    name: channel-fast
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        release_channel: fast
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A release channel, for component versions that have been tried elsewhere.
      lieutenant-shim.dev/group: channel
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.release_channel:
            title: Release channel
            enum: [stable, fast]
            description: Which versions of the Commodore components it gets.
    name: channel-stable
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        release_channel: stable
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A cloud, cloudscale.ch. It asks for the region.
      lieutenant-shim.dev/for: cluster
      lieutenant-shim.dev/group: cloud
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.cloud: {title: Cloud, enum: [cloudscale]}
          facts.region:
            title: Region
            required: true
            pattern: '[a-z]{3}'
            description: The region on cloudscale.ch, such as rma.
    name: cloudscale
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        cloud: cloudscale
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: GitLab CI compiles every cluster's catalog when the tenant's repository changes.
      lieutenant-shim.dev/meant-for: tenant
    name: compile-pipeline
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      enableCompilePipeline: true
      gitRepoTemplate:
        accessToken:
          secretRef: '{{ .Name }}-catalog-token'
    compilePipeline:
      enabled: true
      pipelineFiles:
        .gitlab-ci.yml: |
          include:
            - remote: https://raw.githubusercontent.com/projectsyn/commodore-compile-pipelines/main/gitlab/commodore-pipeline.yml
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A production tenant with the compile pipeline.
      lieutenant-shim.dev/extends: production, compile-pipeline
      lieutenant-shim.dev/meant-for: tenant
    name: customer
    namespace: RELEASE-NAMESPACE
  spec: {}
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A distribution with its cloud and a usual region, Amazon EKS.
      lieutenant-shim.dev/group: distribution, cloud
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.region: {title: Region, description: The region on Amazon Web Services.}
      lieutenant-shim.dev/meant-for: cluster
    name: eks
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        cloud: aws
        distribution: eks
        region: eu-central-1
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A cloud, Exoscale. It asks for the region.
      lieutenant-shim.dev/for: cluster
      lieutenant-shim.dev/group: cloud
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.cloud: {title: Cloud, enum: [exoscale]}
          facts.region:
            title: Region
            required: true
            pattern: '[a-z]{2}-[a-z]+-[0-9]+'
            description: The region on Exoscale, such as ch-gva-2.
    name: exoscale
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        cloud: exoscale
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A cloud, Google Cloud. It asks for the region.
      lieutenant-shim.dev/for: cluster
      lieutenant-shim.dev/group: cloud
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.cloud: {title: Cloud, enum: [gcp]}
          facts.region:
            title: Region
            required: true
            pattern: '[a-z]+-[a-z]+[0-9]+'
            description: The region on Google Cloud, such as europe-west6.
    name: gcp
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        cloud: gcp
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A distribution with its cloud, Google Kubernetes Engine. It asks for the
        region.
      lieutenant-shim.dev/extends: gcp
      lieutenant-shim.dev/for: cluster
      lieutenant-shim.dev/group: distribution
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.distribution: {title: Distribution, enum: [gke]}
    name: gke
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        distribution: gke
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A service level that promises availability. It asks for a maintenance window.
      lieutenant-shim.dev/group: service-level
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.service_level:
            title: Service level
            enum: [best-effort, guaranteed-availability]
            description: The service level that was agreed.
          facts.maintenance_window:
            title: Maintenance window
            required: true
            pattern: '(mon|tues|wednes|thurs|fri|satur|sun)day-([01][0-9]|2[0-3])[0-5][0-9]|custom'
            description: The weekly start of maintenance, such as tuesday-1000, or custom.
    name: guaranteed-availability
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        service_level: guaranteed-availability
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A distribution, k3s. It needs a cloud's template beside it, or the fact cloud.
      lieutenant-shim.dev/for: cluster
      lieutenant-shim.dev/group: distribution
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.distribution: {title: Distribution, enum: [k3s]}
          facts.cloud:
            title: Cloud
            required: true
            description: Where it runs, such as exoscale or local. Commodore compiles no catalog without it.
    name: k3s
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        distribution: k3s
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A maintenance window early in the week, for test clusters.
      lieutenant-shim.dev/group: maintenance
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.maintenance_window:
            title: Maintenance window
            pattern: '(mon|tues|wednes|thurs|fri|satur|sun)day-([01][0-9]|2[0-3])[0-5][0-9]|custom'
            description: The weekly start of maintenance, such as tuesday-1000, or custom.
    name: maintenance-monday
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        maintenance_window: monday-1400
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A maintenance window a day after that of test clusters, for production.
      lieutenant-shim.dev/group: maintenance
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.maintenance_window:
            title: Maintenance window
            pattern: '(mon|tues|wednes|thurs|fri|satur|sun)day-([01][0-9]|2[0-3])[0-5][0-9]|custom'
            description: The weekly start of maintenance, such as tuesday-1000, or custom.
    name: maintenance-tuesday
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        maintenance_window: tuesday-1000
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A distribution with its cloud and a usual region, OpenShift 4 on Exoscale.
      lieutenant-shim.dev/group: distribution, cloud
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.region: {title: Region, description: The region on Exoscale.}
      lieutenant-shim.dev/meant-for: cluster
    name: openshift-exoscale
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        cloud: exoscale
        distribution: openshift4
        region: ch-gva-2
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A distribution, OpenShift 4. It needs a cloud's template beside it, or the
        fact cloud.
      lieutenant-shim.dev/for: cluster
      lieutenant-shim.dev/group: distribution
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.distribution: {title: Distribution, enum: [openshift4]}
          facts.cloud:
            title: Cloud
            required: true
            description: Where it runs, such as exoscale or local. Commodore compiles no catalog without it.
    name: openshift4
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        distribution: openshift4
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: Repositories outlive their tenant or cluster. Install URLs expire quickly.
      lieutenant-shim.dev/group: stage
    name: production
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      deletionPolicy: Retain
      facts:
        stage: production
      tokenLifeTime: 2h
    deletionPolicy: Retain
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: A distribution, RKE2. It needs a cloud's template beside it, or the fact
        cloud.
      lieutenant-shim.dev/for: cluster
      lieutenant-shim.dev/group: distribution
      lieutenant-shim.dev/inputs: |
        cluster:
          facts.distribution: {title: Distribution, enum: [rke2]}
          facts.cloud:
            title: Cloud
            required: true
            description: Where it runs, such as exoscale or local. Commodore compiles no catalog without it.
    name: rke2
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      facts:
        distribution: rke2
- apiVersion: syn.tools/v1alpha1
  kind: TenantTemplate
  metadata:
    annotations:
      lieutenant-shim.dev/description: Repositories are deleted with their tenant or cluster. Install URLs last
        a week.
      lieutenant-shim.dev/group: stage
    name: sandbox
    namespace: RELEASE-NAMESPACE
  spec:
    clusterTemplate:
      deletionPolicy: Delete
      facts:
        stage: sandbox
      tokenLifeTime: 168h
    deletionPolicy: Delete
