"""Run the CEL rules of custom resources. Imported only for an object that has one."""
