# krm build --enable-helm examples/helm-chart
namespace: shop
helmCharts:
- name: web
  releaseName: storefront
  valuesInline:
    replicas: 3
configMapGenerator:
- name: settings
  literals:
  - CURRENCY=EUR
