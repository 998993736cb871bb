apiVersion: krm/v1
kind: HelmChartInflationGenerator
metadata:
  name: greeter
name: greeter
releaseName: door
namespace: shop
valuesInline:
  greeting: welcome
