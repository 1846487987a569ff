import java.sql.*;
import java.util.*;

/** Prints what the driver makes of each URL's database, and after each a form feed. */
public class Jdbc {
    static void show(String title, ResultSet rows, String... skipped) throws SQLException {
        System.out.println("== " + title);
        ResultSetMetaData columns = rows.getMetaData();
        while (rows.next()) {
            List<String> cells = new ArrayList<>();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                if (!List.of(skipped).contains(columns.getColumnLabel(i).toUpperCase())) {
                    Object cell = rows.getObject(i);
                    cells.add(cell instanceof byte[] bytes ? Arrays.toString(bytes) : "" + cell);
                }
            }
            System.out.println(String.join("|", cells));
        }
    }

    static void showCatalog(DatabaseMetaData catalog) throws SQLException {
        show("schemas", catalog.getSchemas());
        show("tables", catalog.getTables(null, null, "%", new String[] {"TABLE", "VIEW"}));
        show("columns", catalog.getColumns(null, "gold", "%", "%"));
        for (String table : List.of("sales", "store")) {
            show("key", catalog.getPrimaryKeys(null, "gold", table));
            show("imported", catalog.getImportedKeys(null, "gold", table));
            show("exported", catalog.getExportedKeys(null, "gold", table));
            show("indexes", catalog.getIndexInfo(null, "gold", table, false, true), "CARDINALITY", "PAGES");
            show("identifier", catalog.getBestRowIdentifier(null, "gold", table, 0, true));
        }
        show("functions", catalog.getFunctions(null, "gold", "%"));
        show("procedures", catalog.getProcedures(null, "gold", "%"));
        show("own types", catalog.getUDTs(null, "gold", "%", new int[] {Types.DISTINCT}));
        Map<String, String> types = new HashMap<>();
        for (ResultSet type = catalog.getTypeInfo(); type.next(); ) {
            types.put(type.getString("TYPE_NAME"), type.getInt("DATA_TYPE") + " " + type.getInt("PRECISION"));
        }
        for (String name : "bool int8 numeric float8 text date timestamptz bytea json _int2".split(" ")) {
            System.out.println(name + " " + types.get(name));
        }
        System.out.println(catalog.getMaxColumnNameLength() + " " + catalog.getSQLKeywords().contains("ilike"));
    }

    static void showRows(Connection connection) throws SQLException {
        // From its fifth run on, a statement is prepared on the server and its rows are binary.
        PreparedStatement query = connection.prepareStatement(
            "SELECT * FROM gold.sales WHERE line >= ? AND amount <> ? AND day > ? ORDER BY line");
        ResultSetMetaData columns = query.getMetaData();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            System.out.println(String.join(" ", columns.getColumnName(i), columns.getColumnTypeName(i),
                columns.getColumnClassName(i), columns.getPrecision(i) + "," + columns.getScale(i)));
        }
        for (int run = 0; run < 7; run++) {
            query.setLong(1, run % 2 * 2);
            query.setBigDecimal(2, new java.math.BigDecimal("7.50"));
            query.setObject(3, java.time.LocalDate.of(1990, 1, 1));
            show("run " + run, query.executeQuery());
        }
        connection.setAutoCommit(false);
        Statement statement = connection.createStatement();
        statement.setFetchSize(2);
        show("fetched", statement.executeQuery("SELECT * FROM gold.sales ORDER BY day"));
        connection.commit();
    }

    public static void main(String[] urls) throws SQLException {
        for (String url : urls) {
            try (Connection connection = DriverManager.getConnection(url)) {
                showCatalog(connection.getMetaData());
                showRows(connection);
            }
            System.out.print("\f");
        }
    }
}
