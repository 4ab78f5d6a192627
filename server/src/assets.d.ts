/** `import path from "./file?path"` is the file's absolute path at run time. The build copies it beside the bundle. */
declare module "*?path" {
  const path: string;
  export default path;
}
